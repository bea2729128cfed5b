/** How the parts of a broker tell the trace what happens to ranges of offsets. */
@NullMarked
package io.rookery.api.trace;

import org.jspecify.annotations.NullMarked;
