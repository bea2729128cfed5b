/** Lets a broker outlive ZooKeeper: it keeps a copy of the cluster's metadata, and uses no ZooKeeper that is behind it. */
@NullMarked
package io.rookery.backup;

import org.jspecify.annotations.NullMarked;
