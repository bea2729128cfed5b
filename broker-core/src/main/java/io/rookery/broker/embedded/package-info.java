/** A whole cluster with its ZooKeeper in one JVM. */
@NullMarked
package io.rookery.broker.embedded;

import org.jspecify.annotations.NullMarked;
