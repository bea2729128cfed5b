/** Fetches what the cluster knows about some partitions: their notes, the gaps in those, and where the groups stand. */
@NullMarked
package io.rookery.tracing.evidence;

import org.jspecify.annotations.NullMarked;
