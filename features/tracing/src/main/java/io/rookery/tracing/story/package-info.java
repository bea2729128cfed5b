/** Tells what has happened to one record. */
@NullMarked
package io.rookery.tracing.story;

import org.jspecify.annotations.NullMarked;
