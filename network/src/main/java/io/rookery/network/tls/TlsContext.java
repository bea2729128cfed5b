package io.rookery.network.tls;

import io.netty.buffer.ByteBufAllocator;
import io.netty.handler.ssl.ClientAuth;
import io.netty.handler.ssl.JdkSslContext;
import io.netty.handler.ssl.OpenSsl;
import io.netty.handler.ssl.OpenSslContextOption;
import io.netty.handler.ssl.OpenSslX509KeyManagerFactory;
import io.netty.handler.ssl.SslContext;
import io.netty.handler.ssl.SslContextBuilder;
import io.netty.handler.ssl.SslHandler;
import io.netty.handler.ssl.SslProvider;
import io.rookery.protocol.Address;
import java.io.IOException;
import java.security.GeneralSecurityException;
import java.security.cert.X509Certificate;
import java.util.List;
import java.util.concurrent.Executor;
import javax.net.ssl.SSLException;

/** Makes the TLS ends of connections from one {@link TlsConfig}. Any thread may use it. */
public final class TlsContext {
    private static final List<String> NATIVE_KEYS = List.of("RSA", "EC");
    private static final List<String> NATIVE_SUITES = List.of(
            "TLS_AES_128_GCM_SHA256",
            "TLS_AES_256_GCM_SHA384",
            "TLS_CHACHA20_POLY1305_SHA256",
            "TLS_ECDHE_ECDSA_WITH_AES_128_GCM_SHA256",
            "TLS_ECDHE_RSA_WITH_AES_128_GCM_SHA256",
            "TLS_ECDHE_ECDSA_WITH_AES_256_GCM_SHA384",
            "TLS_ECDHE_RSA_WITH_AES_256_GCM_SHA384",
            "TLS_ECDHE_ECDSA_WITH_CHACHA20_POLY1305_SHA256",
            "TLS_ECDHE_RSA_WITH_CHACHA20_POLY1305_SHA256");
    // A peer that does not read must not keep a closed connection open.
    private static final int FAREWELL_MILLIS = 100;

    private final SslContext context;

    private TlsContext(SslContextBuilder builder, TlsConfig config) throws SSLException {
        if (isNative(config)) {
            builder.sslProvider(SslProvider.OPENSSL).ciphers(NATIVE_SUITES);
        } else {
            builder.sslProvider(SslProvider.JDK)
                    .ciphers(config.cipherSuites().isEmpty() ? null : config.cipherSuites());
        }
        context = builder.trustManager(config.trust())
                .protocols(config.protocols())
                .build();
        if (!isNative(config)) {
            // The JDK looks at the names of suites only now.
            context.newEngine(ByteBufAllocator.DEFAULT);
        }
    }

    /** The config must have an identity. */
    public static TlsContext server(TlsConfig config) throws GeneralSecurityException, IOException {
        TlsKeys identity = config.identity().orElseThrow();
        TlsKeys.Key key = identity.keys().get(0);
        SslContextBuilder builder = isNative(config)
                ? SslContextBuilder.forServer(OpenSslX509KeyManagerFactory.newKeyless(
                                key.chain().toArray(X509Certificate[]::new)))
                        .option(OpenSslContextOption.PRIVATE_KEY_METHOD, new KeySigner(key))
                : SslContextBuilder.forServer(identity.managers());
        builder.clientAuth(
                switch (config.clientAuth()) {
                    case NONE -> ClientAuth.NONE;
                    case REQUESTED -> ClientAuth.OPTIONAL;
                    case REQUIRED -> ClientAuth.REQUIRE;
                });
        return new TlsContext(builder, config);
    }

    public static TlsContext client(TlsConfig config) throws IOException {
        SslContextBuilder builder =
                SslContextBuilder.forClient().endpointIdentificationAlgorithm(config.checksHostName() ? "HTTPS" : null);
        config.identity().ifPresent(identity -> builder.keyManager(identity.managers()));
        return new TlsContext(builder, config);
    }

    /** BoringSSL is the faster engine, but it cannot limit TLS 1.3's suites, and {@link KeySigner} serves one key. */
    private static boolean isNative(TlsConfig config) {
        List<TlsKeys.Key> keys = config.identity().map(TlsKeys::keys).orElse(List.of());
        return config.cipherSuites().isEmpty()
                && keys.size() <= 1
                && keys.stream()
                        .allMatch(key -> NATIVE_KEYS.contains(key.secret().getAlgorithm()))
                && OpenSsl.isAvailable();
    }

    public String engine() {
        return context instanceof JdkSslContext ? "the JDK" : "BoringSSL";
    }

    /** A server's end. The executor signs and checks certificates. The caller sets the handshake's deadline. */
    public SslHandler accept(ByteBufAllocator allocator, Executor handshakes) {
        return tuned(context.newHandler(allocator, handshakes));
    }

    /** A client's end, likewise. */
    public SslHandler connect(ByteBufAllocator allocator, Address server, Executor handshakes) {
        return tuned(context.newHandler(allocator, server.host(), server.port(), handshakes));
    }

    private static SslHandler tuned(SslHandler handler) {
        handler.setHandshakeTimeoutMillis(0);
        handler.setCloseNotifyFlushTimeoutMillis(FAREWELL_MILLIS);
        return handler;
    }
}
