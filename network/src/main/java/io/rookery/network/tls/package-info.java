/** Keys and certificates, and the TLS engines that are made from them. */
@NullMarked
package io.rookery.network.tls;

import org.jspecify.annotations.NullMarked;
