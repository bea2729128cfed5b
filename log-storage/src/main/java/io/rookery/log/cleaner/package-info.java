/** Internal. What compaction keeps, and the copying of segments by that rule. */
@NullMarked
package io.rookery.log.cleaner;

import org.jspecify.annotations.NullMarked;
