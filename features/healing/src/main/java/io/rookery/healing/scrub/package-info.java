/** Looks for damage in a broker's logs, and mends it from the other replicas. */
@NullMarked
package io.rookery.healing.scrub;

import org.jspecify.annotations.NullMarked;
