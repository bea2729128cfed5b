/** Deletes the objects of deleted topics. */
@NullMarked
package io.rookery.tiering.deletion;

import org.jspecify.annotations.NullMarked;
