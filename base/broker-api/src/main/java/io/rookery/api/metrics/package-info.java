/** The counters that a broker keeps, and the sink to which modules report their own. */
@NullMarked
package io.rookery.api.metrics;

import org.jspecify.annotations.NullMarked;
