/** Internal. A ZooKeeper server inside this JVM, for clusters on one machine. */
@NullMarked
package io.rookery.registry.embedded;

import org.jspecify.annotations.NullMarked;
