/** The health checks, and the report behind the status page. */
@NullMarked
package io.rookery.console.status;

import org.jspecify.annotations.NullMarked;
