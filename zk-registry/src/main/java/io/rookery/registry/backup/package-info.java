/** Copies a cluster's metadata, tells whether ZooKeeper has fallen behind a copy, and restores ZooKeeper from one. */
@NullMarked
package io.rookery.registry.backup;

import org.jspecify.annotations.NullMarked;
