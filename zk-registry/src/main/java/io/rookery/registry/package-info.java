/** Puts raw znodes behind one asynchronous interface, with the tools that the typed stores share. */
@NullMarked
package io.rookery.registry;

import org.jspecify.annotations.NullMarked;
