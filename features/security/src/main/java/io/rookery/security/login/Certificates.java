package io.rookery.security.login;

import io.rookery.network.tls.TlsConfig;
import io.rookery.network.tls.TlsContext;
import io.rookery.network.tls.TlsKeys;
import io.rookery.protocol.Endpoint;
import io.rookery.runtime.Disk;
import io.rookery.runtime.Quoting;
import io.rookery.runtime.StartupException;
import io.rookery.settings.BrokerSettings;
import io.rookery.settings.TlsSettings;
import java.io.IOException;
import java.security.GeneralSecurityException;
import java.security.cert.CertificateException;
import java.security.cert.CertificateParsingException;
import java.security.cert.X509Certificate;
import java.util.HashSet;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.function.Supplier;
import java.util.stream.Collectors;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import org.slf4j.event.Level;

/** One listener's TLS, which follows its stores. Connections that are open keep what they began with. */
final class Certificates {
    private static final Logger LOG = LoggerFactory.getLogger(Certificates.class);

    private record InUse(KeyStores stores, List<X509Certificate> own, TlsContext server, TlsContext client) {}

    private final Endpoint endpoint;
    private final Disk disk;
    private volatile InUse inUse;
    private String lastComplaint = "";

    Certificates(ListenerSettings listener, Disk disk) {
        this.endpoint = listener.endpoint();
        this.disk = disk;
        inUse = open(listener, KeyStores.read(listener, disk));
        announce();
    }

    TlsContext server() {
        return inUse.server();
    }

    TlsContext client() {
        return inUse.client();
    }

    /** Throws a {@link StartupException} if {@link #refresh} would not take these settings. It reads files. */
    void check(BrokerSettings proposed) {
        successor(proposed);
    }

    /** Takes on stores that have changed. Those that will not do, such as a half-written file, are tried again later. */
    synchronized void refresh(Supplier<BrokerSettings> settings) {
        BrokerSettings current = settings.get();
        // A listener that is about to close may have lost its own keys, and must not fall back to the general ones.
        if (current.listeners().stream().noneMatch(each -> each.listener().equals(endpoint.listener()))) {
            return;
        }
        try {
            successor(current).ifPresent(next -> {
                inUse = next;
                announce();
            });
            lastComplaint = "";
        } catch (StartupException refused) {
            String complaint = String.valueOf(refused.getMessage());
            if (!complaint.equals(lastComplaint)) {
                LOG.warn("{} It keeps the certificates that it has.", complaint);
            }
            lastComplaint = complaint;
        }
    }

    private Optional<InUse> successor(BrokerSettings settings) {
        var listener = new ListenerSettings(settings, endpoint);
        KeyStores stores = KeyStores.read(listener, disk);
        InUse old = inUse;
        if (stores.equals(old.stores())) {
            return Optional.empty();
        }
        InUse next = open(listener, stores);
        if (!next.own().equals(old.own())) {
            objection(listener, old.own(), next.own()).ifPresent(reason -> {
                throw listener.cannotUse(stores.keys().origin(), reason);
            });
        }
        return Optional.of(next);
    }

    private Optional<String> objection(
            ListenerSettings listener, List<X509Certificate> old, List<X509Certificate> next) {
        if (!next.stream().allMatch(Certificates::isCurrent)) {
            return Optional.of("its certificate has expired, or is not valid yet");
        }
        if (!listener.get(TlsSettings.ALLOW_NEW_SUBJECT) && !subjects(next).equals(subjects(old))) {
            return Optional.of(
                    "its certificate has another subject. Restart the broker, or start it with ssl.allow.dn.changes=true");
        }
        if (!listener.get(TlsSettings.ALLOW_FEWER_NAMES) && !hostNames(next).containsAll(hostNames(old))) {
            return Optional.of(
                    "its certificate lacks host names that the present one has. Restart the broker, or start it with ssl.allow.san.changes=true");
        }
        return Optional.empty();
    }

    private static InUse open(ListenerSettings listener, KeyStores stores) {
        TlsConfig config = stores.open(listener);
        List<TlsKeys.Key> keys = config.identity().orElseThrow().keys();
        // The controller connects to its own broker too.
        if (listener.joinsBrokers() && keys.stream().noneMatch(key -> config.trusts(key.chain()))) {
            throw listener.cannotUse(
                    stores.keys().origin(),
                    "its certificate has expired, or the listener's trust store lacks its issuer, so brokers could not connect to each other");
        }
        try {
            return new InUse(
                    stores,
                    keys.stream().map(TlsKeys.Key::certificate).toList(),
                    TlsContext.server(config),
                    TlsContext.client(config));
        } catch (GeneralSecurityException | IOException | IllegalArgumentException unusable) {
            throw listener.cannotUse("its ssl settings", String.valueOf(unusable.getMessage()));
        }
    }

    private void announce() {
        for (X509Certificate certificate : inUse.own()) {
            LOG.atLevel(isCurrent(certificate) ? Level.INFO : Level.WARN)
                    .log(
                            "Listener {} shows the certificate of {}, valid from {} to {}, with TLS by {}",
                            endpoint.listener(),
                            Quoting.quote(certificate.getSubjectX500Principal().getName()),
                            certificate.getNotBefore(),
                            certificate.getNotAfter(),
                            inUse.server().engine());
        }
    }

    // By the machine's time, as in a handshake.
    private static boolean isCurrent(X509Certificate certificate) {
        try {
            certificate.checkValidity();
            return true;
        } catch (CertificateException outOfDate) {
            return false;
        }
    }

    private static Set<String> subjects(List<X509Certificate> certificates) {
        return certificates.stream()
                .map(certificate -> certificate.getSubjectX500Principal().getName())
                .collect(Collectors.toSet());
    }

    private static Set<String> hostNames(List<X509Certificate> certificates) {
        Set<String> names = new HashSet<>();
        for (X509Certificate certificate : certificates) {
            try {
                for (List<?> entry :
                        Objects.requireNonNullElse(certificate.getSubjectAlternativeNames(), List.<List<?>>of())) {
                    if (entry.get(1) instanceof String name) {
                        names.add(name);
                    }
                }
            } catch (CertificateParsingException malformed) {
                LOG.debug("A certificate's host names cannot be read", malformed);
            }
        }
        return names;
    }
}
