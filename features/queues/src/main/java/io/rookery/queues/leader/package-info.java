/** What a partition's leader does for a share group: it loads and stores the state, reads records, and writes dead letters. */
@NullMarked
package io.rookery.queues.leader;

import org.jspecify.annotations.NullMarked;
