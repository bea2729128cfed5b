/** A broker's life cycle, its listeners and its list of modules. */
@NullMarked
package io.rookery.broker;

import org.jspecify.annotations.NullMarked;
