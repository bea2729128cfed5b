/** Reads a topic's records as a visitor, in bounded steps that the page continues with a cursor. */
@NullMarked
package io.rookery.console.scan;

import org.jspecify.annotations.NullMarked;
