/** Internal. A broker's metrics in Prometheus' format. Their names and labels are kept for ever. */
@NullMarked
package io.rookery.console.prometheus;

import org.jspecify.annotations.NullMarked;
