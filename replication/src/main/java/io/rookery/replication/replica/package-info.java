/** One partition on one broker: its role, its ISR and its high watermark. */
@NullMarked
package io.rookery.replication.replica;

import org.jspecify.annotations.NullMarked;
