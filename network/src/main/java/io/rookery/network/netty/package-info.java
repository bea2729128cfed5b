/** The transport on real sockets: framing, TLS, and the limits on connections and their memory. */
@NullMarked
package io.rookery.network.netty;

import org.jspecify.annotations.NullMarked;
