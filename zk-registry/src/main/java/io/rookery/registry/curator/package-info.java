/** Internal. The registry on a real ZooKeeper. */
@NullMarked
package io.rookery.registry.curator;

import org.jspecify.annotations.NullMarked;
