/** Decides from the evidence, purely, what each group has done with which offsets. */
@NullMarked
package io.rookery.tracing.verdict;

import org.jspecify.annotations.NullMarked;
