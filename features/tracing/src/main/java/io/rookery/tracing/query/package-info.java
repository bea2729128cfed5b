/** What the search, the story and the audit share: finding a partition's leader, and working in bounded steps. */
@NullMarked
package io.rookery.tracing.query;

import org.jspecify.annotations.NullMarked;
