package io.rookery.settings;

import io.rookery.protocol.ClientCertificates;
import io.rookery.protocol.Endpoint;
import io.rookery.protocol.SaslMechanism;
import io.rookery.protocol.SecurityProtocol;
import io.rookery.runtime.StartupException;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** Tells which keys of a file make a difference to its broker. Images and charts write many that do not. */
final class KeyUsage {
    private static final Pattern SECURITY_KEY = Pattern.compile(
            "(?:listener\\.name\\.(?<listener>.+?)\\.)?(?<key>(?<family>ssl|sasl)\\..+)", Pattern.CASE_INSENSITIVE);

    private final Map<String, String> file;
    private final ResolvedSettings values;
    private final Listeners listeners;

    private KeyUsage(Map<String, String> file, ResolvedSettings values) {
        this.file = file;
        this.values = values;
        listeners = Listeners.of(values);
    }

    /** Goes by the values that can be read. Empty if those do not even give the listeners. */
    static Optional<KeyUsage> of(Map<String, String> readable) {
        try {
            return Optional.of(
                    new KeyUsage(readable, ResolvedSettings.ofBroker(StoredSettings.NONE.layersOver(readable))));
        } catch (StartupException reportedLater) {
            return Optional.empty();
        }
    }

    /** Whether the broker would act on the key or, for one that it does not know, could be weaker without it. */
    boolean matters(String name) {
        if (SettingCatalog.brokerKey(name).isPresent()
                && !SettingCatalog.ownerOf(name).isActedOn()) {
            return false;
        }
        Matcher parts = SECURITY_KEY.matcher(name);
        if (parts.matches()) {
            String key = parts.group("key");
            Stream<Endpoint> concerned = concerned(Optional.ofNullable(parts.group("listener")), key);
            return parts.group("family").equalsIgnoreCase("ssl")
                    ? concerned.filter(KeyUsage::hasTls).anyMatch(listener -> mattersToTls(listener, key))
                    : concerned.filter(KeyUsage::hasLogins).anyMatch(listener -> mattersToLogins(listener, name, key));
        }
        if (name.toLowerCase(Locale.ROOT).startsWith("zookeeper.ssl.")) {
            // Any other unknown key may have been meant to switch TLS on.
            boolean needsTls = name.matches("(?i)zookeeper\\.ssl\\.(key|trust)store\\..+")
                    || (SettingCatalog.BROKER_KEYS.containsKey(name) && !name.equals(ZooKeeperSettings.TLS.name()));
            return !needsTls || values.get(ZooKeeperSettings.TLS) || Boolean.getBoolean("zookeeper.client.secure");
        }
        if (name.equals(TlsSettings.ENCODER_CIPHER.name())) {
            return values.get(TlsSettings.ENCODER_SECRET).isPresent();
        }
        return true;
    }

    /** A name that fits no listener may be misspelt, and so meant for any. */
    private Stream<Endpoint> concerned(Optional<String> prefix, String key) {
        if (prefix.isEmpty()) {
            return listeners.bound().stream()
                    .filter(listener -> own(listener, key).isEmpty());
        }
        List<Endpoint> named = listeners.bound().stream()
                .filter(listener -> (prefix.get().toUpperCase(Locale.ROOT) + ".").startsWith(listener.listener() + "."))
                .toList();
        return (named.isEmpty() ? listeners.bound() : named).stream();
    }

    private boolean mattersToTls(Endpoint listener, String key) {
        if (key.equals(TlsSettings.TRUST_STORE_TYPE.name())) {
            return get(listener, TlsSettings.TRUST_STORE).isPresent();
        }
        if (key.equals("ssl.truststore.filename")) {
            // An image's script makes the location from it. Without one, any of Java's authorities could vouch for a
            // client.
            return get(listener, TlsSettings.CLIENT_AUTH) != ClientCertificates.NONE
                    && get(listener, TlsSettings.TRUST_STORE).isEmpty()
                    && get(listener, TlsSettings.TRUSTED).isEmpty();
        }
        // A listener that lacks its key or a password does not start at all.
        return SettingCatalog.BROKER_KEYS.containsKey(key)
                || !key.matches("ssl\\.key(store)?\\..+|ssl\\.truststore\\.credentials");
    }

    private boolean mattersToLogins(Endpoint listener, String name, String key) {
        if (isForOauth(name)) {
            return get(listener, LoginSettings.MECHANISMS).contains(SaslMechanism.OAUTHBEARER);
        }
        if (key.equals(LoginSettings.INTER_BROKER_MECHANISM.name())) {
            return listener.listener().equals(listeners.interBroker())
                    || listeners.controlPlane().equals(Optional.of(listener.listener()));
        }
        return !key.startsWith("sasl.kerberos.")
                || get(listener, LoginSettings.MECHANISMS).contains(SaslMechanism.GSSAPI);
    }

    private static boolean isForOauth(String name) {
        return name.matches("(?i).*(\\.oauthbearer|sasl\\.login\\.(refresh|retry|connect|read))\\..+");
    }

    private <T> T get(Endpoint listener, Setting<T> setting) {
        return own(listener, setting.name()).map(setting.key()::read).orElseGet(() -> values.get(setting));
    }

    private Optional<String> own(Endpoint listener, String key) {
        return file.keySet().stream()
                .filter(name -> ListenerKey.parse(name)
                        .filter(own -> own.setting().name().equals(key) && own.concerns(listener.listener()))
                        .isPresent())
                .findFirst()
                .map(file::get);
    }

    static boolean hasTls(Endpoint listener) {
        return listener.protocol() == SecurityProtocol.SSL || listener.protocol() == SecurityProtocol.SASL_SSL;
    }

    static boolean hasLogins(Endpoint listener) {
        return listener.protocol() == SecurityProtocol.SASL_PLAINTEXT
                || listener.protocol() == SecurityProtocol.SASL_SSL;
    }
}
