/** An HTTP server, for health checks, metrics and the web console. */
@NullMarked
package io.rookery.network.http;

import org.jspecify.annotations.NullMarked;
