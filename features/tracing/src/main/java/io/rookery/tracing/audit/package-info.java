/** Counts what was stored in a topic, and what each group has read and missed. */
@NullMarked
package io.rookery.tracing.audit;

import org.jspecify.annotations.NullMarked;
