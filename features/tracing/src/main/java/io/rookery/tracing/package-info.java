/** The trace of a record, and the audit of a topic. */
@NullMarked
package io.rookery.tracing;

import org.jspecify.annotations.NullMarked;
