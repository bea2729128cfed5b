/** What brokers tell each other through ZooKeeper when a leader may be slow or cut off. */
@NullMarked
package io.rookery.registry.handover;

import org.jspecify.annotations.NullMarked;
