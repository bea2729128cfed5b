/** Probes neighbouring brokers, and evicts through ZooKeeper those that stay silent. */
@NullMarked
package io.rookery.healing.failure;

import org.jspecify.annotations.NullMarked;
