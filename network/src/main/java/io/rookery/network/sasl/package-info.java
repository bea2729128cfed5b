/** The SASL mechanisms, for both ends of a login. They know tokens and nothing of connections. */
@NullMarked
package io.rookery.network.sasl;

import org.jspecify.annotations.NullMarked;
