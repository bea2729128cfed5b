/** Filters on the headers and keys of records. */
@NullMarked
package io.rookery.selector;

import org.jspecify.annotations.NullMarked;
