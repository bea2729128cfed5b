/** The notes about ranges of offsets, and their stored form. */
@NullMarked
package io.rookery.tracing.note;

import org.jspecify.annotations.NullMarked;
