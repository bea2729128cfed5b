/** Finds records by their key or headers. */
@NullMarked
package io.rookery.tracing.search;

import org.jspecify.annotations.NullMarked;
