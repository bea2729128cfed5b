/** Internal. Finds dead and silent brokers, and evicts them before their ZooKeeper sessions end. */
@NullMarked
package io.rookery.healing.failure;

import org.jspecify.annotations.NullMarked;
