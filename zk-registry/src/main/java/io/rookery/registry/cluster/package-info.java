/** Internal. The znodes of the cluster as a whole: its identity, its brokers and its controller. */
@NullMarked
package io.rookery.registry.cluster;

import org.jspecify.annotations.NullMarked;
