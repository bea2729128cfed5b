package io.rookery.security.login;

import io.rookery.network.tls.TlsContext;
import java.util.Optional;
import java.util.function.BiPredicate;
import java.util.function.Function;
import java.util.function.Supplier;

/**
 * The certificates and the users of a listener with TLS, for the HTTP listener to use too.
 *
 * @param subjects gives the user that a certificate's subject stands for, if any
 * @param passwords present if the listener has SASL. It takes a user and a password, and hashes for long
 */
public record HttpCredentials(
        Supplier<TlsContext> tls,
        Function<String, Optional<String>> subjects,
        Optional<BiPredicate<String, String>> passwords,
        long failureDelayMillis) {}
