/** Reads of remote segments. */
@NullMarked
package io.rookery.tiering.read;

import org.jspecify.annotations.NullMarked;
