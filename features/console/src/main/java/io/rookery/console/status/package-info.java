/** Internal. What the HTTP listener serves: the health routes, the metrics and the status page. */
@NullMarked
package io.rookery.console.status;

import org.jspecify.annotations.NullMarked;
