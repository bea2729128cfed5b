/** Internal. Transactions: their coordinator, and what the leaders of partitions do for them. */
@NullMarked
package io.rookery.broker.transaction;

import org.jspecify.annotations.NullMarked;
