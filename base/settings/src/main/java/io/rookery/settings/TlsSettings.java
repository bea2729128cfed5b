package io.rookery.settings;

import static io.rookery.settings.Setting.broker;
import static io.rookery.settings.ValueTypes.flag;
import static io.rookery.settings.ValueTypes.longs;
import static io.rookery.settings.ValueTypes.matching;
import static io.rookery.settings.ValueTypes.secret;
import static io.rookery.settings.ValueTypes.text;

import io.rookery.protocol.ClientCertificates;
import io.rookery.settings.principal.SubjectRules;
import io.rookery.settings.principal.UserRules;
import java.nio.file.Path;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.stream.Stream;

/** The certificates and protocols of SSL and SASL_SSL listeners. */
public final class TlsSettings {
    private static final List<String> PROTOCOLS = List.of("TLSv1.2", "TLSv1.3");
    private static final ValueType<String> STORE_TYPE = matching(
                    "(?i)JKS|JCEKS|PKCS12|PEM", "one of JKS, JCEKS, PKCS12, PEM")
            .map(type -> type.toUpperCase(Locale.ROOT))
            .normalizedBy(type -> type.toUpperCase(Locale.ROOT));
    static final ValueType<Optional<Path>> FILE =
            matching("[^\\x00]+", "a file's path").map(Path::of).optional();
    static final ValueType<List<String>> VERSIONS = matching("(?i)TLSv1(\\.[123])?", "")
            .normalizedBy(version -> "TLSv" + version.substring("TLSv".length()))
            .list()
            .map(TlsSettings::current)
            .where(protocols -> !protocols.isEmpty(), "a comma-separated list with TLSv1.2 or TLSv1.3 in it");
    static final ValueType<Boolean> HOST_NAME_CHECK =
            matching("(?i)(https)?", "https, or empty").map(word -> !word.isEmpty());

    public static final Setting<String> KEY_STORE_TYPE = broker(
                    "ssl.keystore.type", STORE_TYPE, "JKS", "The format of the key store.")
            .perListener()
            .changeable();
    public static final Setting<Optional<Path>> KEY_STORE = broker(
                    "ssl.keystore.location", FILE, null, "The file with the broker's private key and its certificates.")
            .perListener()
            .changeable();
    public static final Setting<Optional<String>> KEY_STORE_PASSWORD = broker(
                    "ssl.keystore.password", secret(), null, "Opens that file, unless it is PEM.")
            .changeable()
            .perListener();
    public static final Setting<Optional<String>> KEY_PASSWORD = broker(
                    "ssl.key.password", secret(), null, "Opens the private key; by default, the store's password does.")
            .changeable()
            .perListener();
    public static final Setting<Optional<String>> KEY = broker(
                    "ssl.keystore.key", secret(), null, "The private key as PEM text, in place of a file.")
            .changeable()
            .perListener();
    public static final Setting<Optional<String>> CHAIN = broker(
                    "ssl.keystore.certificate.chain",
                    secret(),
                    null,
                    "That key's certificates as PEM text, its own first.")
            .changeable()
            .perListener();
    public static final Setting<String> TRUST_STORE_TYPE = broker(
                    "ssl.truststore.type", STORE_TYPE, "JKS", "The format of the trust store.")
            .perListener()
            .changeable();
    public static final Setting<Optional<Path>> TRUST_STORE = broker(
                    "ssl.truststore.location",
                    FILE,
                    null,
                    "The file with the certificates that the broker trusts; by default, Java's own.")
            .perListener()
            .changeable();
    public static final Setting<Optional<String>> TRUST_STORE_PASSWORD = broker(
                    "ssl.truststore.password", secret(), null, "Opens that file, unless it is PEM.")
            .changeable()
            .perListener();
    public static final Setting<Optional<String>> TRUSTED = broker(
                    "ssl.truststore.certificates",
                    secret(),
                    null,
                    "The trusted certificates as PEM text, in place of a file.")
            .changeable()
            .perListener();
    public static final Setting<ClientCertificates> CLIENT_AUTH = broker(
                    "ssl.client.auth",
                    matching("(?i)none|requested|required", "one of none, requested, required")
                            .map(word -> ClientCertificates.valueOf(word.toUpperCase(Locale.ROOT)))
                            .normalizedBy(word -> word.toLowerCase(Locale.ROOT)),
                    "none",
                    "Whether clients show a certificate. A SASL_SSL listener heeds only its own form of this key.")
            .perListener()
            .changeable();
    public static final Setting<UserRules> MAPPING_RULES = broker(
                    "ssl.principal.mapping.rules",
                    new ValueType<>(
                            DataType.STRING,
                            "a comma-separated list, each entry DEFAULT or RULE:pattern/replacement/ with an optional L or U",
                            SubjectRules::parse),
                    "DEFAULT",
                    "How a certificate's subject becomes a user's name; DEFAULT takes it whole.")
            .perListener();
    public static final Setting<List<String>> ENABLED_PROTOCOLS = broker(
                    "ssl.enabled.protocols",
                    VERSIONS.or("", List.of("TLSv1.2", "TLSv1.3")).describedAs(VERSIONS.allowed()),
                    "TLSv1.2,TLSv1.3",
                    "The versions of TLS. Older ones may be listed, but are never used.")
            .perListener()
            .changeable();
    public static final Setting<List<String>> CIPHER_SUITES = broker(
                    "ssl.cipher.suites",
                    text().list().describedAs("a comma-separated list"),
                    "",
                    "The cipher suites, by their Java names. Naming any selects the JDK's TLS in place of BoringSSL.")
            .perListener()
            .changeable();
    public static final Setting<Boolean> CHECK_HOST_NAMES = broker(
                    "ssl.endpoint.identification.algorithm",
                    HOST_NAME_CHECK,
                    "https",
                    "Whether another broker's certificate must name the host that was dialled.")
            .perListener()
            .changeable();
    public static final Setting<String> KEY_MANAGER = broker(
                    "ssl.keymanager.algorithm",
                    text(),
                    "SunX509",
                    "Java's algorithm for choosing among a store's keys.")
            .perListener()
            .changeable();
    public static final Setting<String> TRUST_MANAGER = broker(
                    "ssl.trustmanager.algorithm", text(), "PKIX", "Java's algorithm for checking certificates.")
            .perListener()
            .changeable();
    public static final Setting<Boolean> ALLOW_NEW_SUBJECT = broker(
                    "ssl.allow.dn.changes",
                    flag(),
                    false,
                    "Whether a certificate that replaces another on a running broker may have a different subject.")
            .perListener();
    public static final Setting<Boolean> ALLOW_FEWER_NAMES = broker(
                    "ssl.allow.san.changes", flag(), false, "Whether it may lack host names that the other had.")
            .perListener();
    public static final Setting<Optional<String>> ENCODER_SECRET = broker(
            "password.encoder.secret",
            secret(),
            null,
            "Encrypts the passwords and keys that are set on a running broker.");
    public static final Setting<Optional<String>> OLD_ENCODER_SECRET = broker(
            "password.encoder.old.secret",
            secret(),
            null,
            "Opens those that were set under an earlier secret, until they are set again.");
    public static final Setting<String> ENCODER_CIPHER = broker(
            "password.encoder.cipher.algorithm",
            matching("(?i)AES/(CBC/PKCS5Padding|GCM/NoPadding)", "AES/CBC/PKCS5Padding or AES/GCM/NoPadding"),
            "AES/CBC/PKCS5Padding",
            "The cipher that encrypts them.");
    public static final Setting<Long> RELOAD_INTERVAL_MS = broker(
            "rookery.ssl.reload.interval.ms",
            longs(10),
            5000,
            "How often the stores' files are checked for new content.");

    private TlsSettings() {}

    /** Whether this broker key, in any of its forms, gives the place, the format, the content or a password of a store. */
    public static boolean namesStore(String key) {
        return Stream.of(
                        KEY_STORE,
                        KEY_STORE_TYPE,
                        KEY_STORE_PASSWORD,
                        KEY_PASSWORD,
                        KEY,
                        CHAIN,
                        TRUST_STORE,
                        TRUST_STORE_TYPE,
                        TRUST_STORE_PASSWORD,
                        TRUSTED)
                .anyMatch(setting -> key.equals(setting.name())
                        || (key.startsWith("listener.name.") && key.endsWith("." + setting.name())));
    }

    private static List<String> current(List<String> listed) {
        return PROTOCOLS.stream()
                .filter(protocol -> listed.stream().anyMatch(protocol::equalsIgnoreCase))
                .toList();
    }
}
