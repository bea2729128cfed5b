/** Reads and writes the znodes of the cluster as a whole: its id, its brokers and its controller. */
@NullMarked
package io.rookery.registry.cluster;

import org.jspecify.annotations.NullMarked;
