/** Copies of a cluster's metadata: what they hold, whether ZooKeeper has fallen behind one, and restoring it from one. */
@NullMarked
package io.rookery.registry.backup;

import org.jspecify.annotations.NullMarked;
