package io.rookery.registry.curator;

import io.netty.buffer.ByteBufAllocator;
import io.rookery.runtime.Quoting;
import io.rookery.runtime.StartupException;
import java.io.FileNotFoundException;
import java.io.IOException;
import java.net.InetSocketAddress;
import java.net.Socket;
import java.net.SocketTimeoutException;
import java.nio.file.FileSystemException;
import java.security.GeneralSecurityException;
import java.security.KeyStore;
import java.security.UnrecoverableKeyException;
import java.util.Collections;
import java.util.List;
import java.util.Optional;
import javax.net.ssl.SSLParameters;
import javax.net.ssl.SSLSocket;
import org.apache.zookeeper.ClientCnxnSocketNetty;
import org.apache.zookeeper.client.ConnectStringParser;
import org.apache.zookeeper.client.ZKClientConfig;
import org.apache.zookeeper.common.ClientX509Util;
import org.apache.zookeeper.common.X509Exception;
import org.apache.zookeeper.common.X509Util;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** TLS in ZooKeeper's client. That client only tries again when TLS fails, so the reasons are found out here. */
final class ClientTls {
    private static final Logger LOG = LoggerFactory.getLogger(ClientTls.class);
    private static final String NETTY_SOCKET = ClientCnxnSocketNetty.class.getName();
    private static final int PROBE_MILLIS = 3000;

    private final ClientX509Util names = new ClientX509Util();
    private final ZKClientConfig client;

    /** Puts the settings into the client's. Those that cannot work are a {@link StartupException}. */
    ClientTls(ZooKeeperTls tls, ZKClientConfig client) {
        this.client = client;
        if (tls.enabled()) {
            client.setProperty(ZKClientConfig.SECURE_CLIENT, "true");
        }
        if (isOn()) {
            apply(tls);
            check();
        } else if (tls.keys().file().or(tls.trusted()::file).isPresent()) {
            LOG.warn("The link to ZooKeeper has stores, but no TLS. Set zookeeper.ssl.client.enable=true to use them.");
        }
    }

    boolean isOn() {
        return client.getBoolean(ZKClientConfig.SECURE_CLIENT);
    }

    boolean showsCertificate() {
        return isOn() && has(names.getSslKeystoreLocationProperty());
    }

    /** Why the first server that listens fails a handshake, if it does. */
    Optional<String> whyRefused(String servers) {
        for (InetSocketAddress server : new ConnectStringParser(servers).getServerAddresses()) {
            try (var socket = new Socket()) {
                socket.connect(new InetSocketAddress(server.getHostString(), server.getPort()), PROBE_MILLIS);
                socket.setSoTimeout(PROBE_MILLIS);
                return shakeHands(socket, server);
            } catch (IOException down) {
                LOG.debug("ZooKeeper at {} does not listen", server, down);
            }
        }
        return Optional.empty();
    }

    private void apply(ZooKeeperTls tls) {
        set(names.getSslKeystoreLocationProperty(), tls.keys().file());
        set(names.getSslKeystoreTypeProperty(), tls.keys().type());
        set(names.getSslKeystorePasswdProperty(), tls.keys().password());
        set(names.getSslTruststoreLocationProperty(), tls.trusted().file());
        set(names.getSslTruststoreTypeProperty(), tls.trusted().type());
        set(names.getSslTruststorePasswdProperty(), tls.trusted().password());
        set(names.getSslEnabledProtocolsProperty(), joined(tls.protocols()));
        set(names.getCipherSuitesProperty(), joined(tls.cipherSuites()));
        if (tls.checks().revocationLists()) {
            client.setProperty(names.getSslCrlEnabledProperty(), "true");
        }
        if (tls.checks().ocsp()) {
            client.setProperty(names.getSslOcspEnabledProperty(), "true");
        }
        if (!tls.checks().hostName()) {
            client.setProperty(names.getSslHostnameVerificationEnabledProperty(), "false");
        }
        if (!names.isServerHostnameVerificationEnabled(client)) {
            // Netty checks too, and the client cannot tell it not to. Netty reads this once, before its first use of
            // TLS. Links between brokers do not depend on it.
            System.setProperty("io.netty.handler.ssl.defaultEndpointVerificationAlgorithm", "NONE");
        }
        if (!has(ZKClientConfig.ZOOKEEPER_CLIENT_CNXN_SOCKET)) {
            client.setProperty(ZKClientConfig.ZOOKEEPER_CLIENT_CNXN_SOCKET, NETTY_SOCKET);
        }
    }

    private void check() {
        if (!NETTY_SOCKET.endsWith(client.getProperty(ZKClientConfig.ZOOKEEPER_CLIENT_CNXN_SOCKET))) {
            throw new StartupException("The socket in zookeeper.clientCnxnSocket has no TLS, so the link would be open."
                    + " Remove that setting, or set it to " + NETTY_SOCKET + ".");
        }
        if (has(names.getSslKeystoreLocationProperty())) {
            checkStore("keystore", names.getSslKeystoreLocationProperty(), this::holdsKey);
        }
        if (has(names.getSslTruststoreLocationProperty())) {
            checkStore("truststore", names.getSslTruststoreLocationProperty(), this::holdsCertificate);
        } else if (client.getBoolean(names.getSslCrlEnabledProperty())
                || client.getBoolean(names.getSslOcspEnabledProperty())) {
            throw new StartupException("zookeeper.ssl.crl.enable and zookeeper.ssl.ocsp.enable work only with a trust"
                    + " store. Set zookeeper.ssl.truststore.location.");
        }
        try {
            // The JDK looks at the names of suites only when it makes an engine.
            names.createNettySslContextForClient(client).newEngine(ByteBufAllocator.DEFAULT);
        } catch (X509Exception | IOException | IllegalArgumentException unusable) {
            throw new StartupException("Cannot use the zookeeper.ssl settings: " + reason(unusable) + ".", unusable);
        }
    }

    private interface StoreTest {
        boolean passes(String file) throws IOException, GeneralSecurityException;
    }

    private void checkStore(String kind, String locationProperty, StoreTest test) {
        String file = client.getProperty(locationProperty);
        String problem;
        try {
            if (test.passes(file)) {
                return;
            }
            problem = "it shows no " + (kind.equals("keystore") ? "private key" : "certificate");
        } catch (FileNotFoundException | FileSystemException unreadable) {
            problem = "there is no such file, or this user may not read it";
        } catch (IOException | GeneralSecurityException | IllegalArgumentException refused) {
            // The library's own words may quote the file.
            problem = refused.getCause() instanceof UnrecoverableKeyException
                    ? "its password is wrong"
                    : "it cannot be opened. Check zookeeper.ssl.%1$s.type and zookeeper.ssl.%1$s.password"
                            .formatted(kind);
        }
        throw new StartupException(
                "Cannot use zookeeper.ssl.%s.location %s: %s.".formatted(kind, Quoting.quote(file), problem));
    }

    private boolean holdsKey(String file) throws IOException, GeneralSecurityException {
        KeyStore store = X509Util.loadKeyStore(
                file,
                names.getPasswordFromConfigPropertyOrFile(
                        client, names.getSslKeystorePasswdProperty(), names.getSslKeystorePasswdPathProperty()),
                client.getProperty(names.getSslKeystoreTypeProperty()));
        for (String alias : Collections.list(store.aliases())) {
            if (store.isKeyEntry(alias)) {
                return true;
            }
        }
        return false;
    }

    private boolean holdsCertificate(String file) throws IOException, GeneralSecurityException {
        KeyStore store = X509Util.loadTrustStore(
                file,
                names.getPasswordFromConfigPropertyOrFile(
                        client, names.getSslTruststorePasswdProperty(), names.getSslTruststorePasswdPathProperty()),
                client.getProperty(names.getSslTruststoreTypeProperty()));
        return store.size() > 0;
    }

    private Optional<String> shakeHands(Socket plain, InetSocketAddress server) {
        try (var socket = (SSLSocket) names.createSSLContext(client)
                .getSocketFactory()
                .createSocket(plain, server.getHostString(), server.getPort(), true)) {
            SSLParameters parameters = socket.getSSLParameters();
            list(names.getSslEnabledProtocolsProperty()).ifPresent(parameters::setProtocols);
            list(names.getCipherSuitesProperty()).ifPresent(parameters::setCipherSuites);
            parameters.setEndpointIdentificationAlgorithm(
                    names.isServerHostnameVerificationEnabled(client) ? "HTTPS" : null);
            socket.setSSLParameters(parameters);
            socket.startHandshake();
            // In TLS 1.3, a client learns only afterwards that its certificate is refused.
            return socket.getInputStream().read() < 0 ? Optional.of("it closed the connection") : Optional.empty();
        } catch (SocketTimeoutException noObjection) {
            return Optional.empty();
        } catch (IOException | X509Exception | IllegalArgumentException refused) {
            return Optional.of(reason(refused));
        }
    }

    private boolean has(String property) {
        return !client.getProperty(property, "").isEmpty();
    }

    private void set(String property, Optional<?> value) {
        value.ifPresent(given -> client.setProperty(property, given.toString()));
    }

    private Optional<String[]> list(String property) {
        return Optional.ofNullable(client.getProperty(property)).map(text -> text.split(",", -1));
    }

    private static Optional<String> joined(List<String> words) {
        return words.isEmpty() ? Optional.empty() : Optional.of(String.join(",", words));
    }

    private static String reason(Throwable failure) {
        Throwable cause = failure.getCause();
        return cause == null ? String.valueOf(failure.getMessage()) : reason(cause);
    }
}
