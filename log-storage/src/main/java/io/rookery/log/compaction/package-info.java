/** Internal. What compaction keeps, and the copying of segments by that rule. */
@NullMarked
package io.rookery.log.compaction;

import org.jspecify.annotations.NullMarked;
