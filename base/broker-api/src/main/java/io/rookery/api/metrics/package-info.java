/** Internal. What a broker counts as it works, and the readings that monitoring takes from it. */
@NullMarked
package io.rookery.api.metrics;

import org.jspecify.annotations.NullMarked;
