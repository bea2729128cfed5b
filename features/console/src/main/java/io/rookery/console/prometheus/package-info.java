/** The metrics in Prometheus's text format. */
@NullMarked
package io.rookery.console.prometheus;

import org.jspecify.annotations.NullMarked;
