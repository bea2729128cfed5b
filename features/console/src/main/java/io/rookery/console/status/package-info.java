/** The health checks, and the report behind the console's status. */
@NullMarked
package io.rookery.console.status;

import org.jspecify.annotations.NullMarked;
