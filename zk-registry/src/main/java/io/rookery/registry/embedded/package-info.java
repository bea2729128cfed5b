/** Runs ZooKeeper servers inside this JVM. */
@NullMarked
package io.rookery.registry.embedded;

import org.jspecify.annotations.NullMarked;
