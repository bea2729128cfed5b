/** Internal. Raw znodes behind one asynchronous interface, and the tools that the typed stores share. */
@NullMarked
package io.rookery.registry;

import org.jspecify.annotations.NullMarked;
