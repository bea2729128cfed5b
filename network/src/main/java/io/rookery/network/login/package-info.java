/** Authenticates connections: the SASL exchange at both ends, and the principal of a TLS client. */
@NullMarked
package io.rookery.network.login;

import org.jspecify.annotations.NullMarked;
