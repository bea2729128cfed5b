/** The order of requests and responses on a connection, and its back-pressure, for real and simulated sockets alike. */
@NullMarked
package io.rookery.network.pipeline;

import org.jspecify.annotations.NullMarked;
