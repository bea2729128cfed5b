package io.rookery.settings;

import static io.rookery.settings.Setting.broker;
import static io.rookery.settings.ValueTypes.flag;
import static io.rookery.settings.ValueTypes.integers;
import static io.rookery.settings.ValueTypes.matching;
import static io.rookery.settings.ValueTypes.oneOf;
import static io.rookery.settings.ValueTypes.secret;
import static io.rookery.settings.ValueTypes.text;

import java.nio.file.Path;
import java.util.List;
import java.util.Locale;
import java.util.Optional;

/** How a broker reaches ZooKeeper. */
public final class ZooKeeperSettings {
    private static final String PORT = "([1-9]\\d{0,3}|[1-5]\\d{4}|6[0-4]\\d{3}|65[0-4]\\d\\d|655[0-2]\\d|6553[0-5])";
    private static final String SERVER = "([\\w.-]+|\\[[\\w:.%]+])(:" + PORT + ")?";
    private static final String CHROOT = "(/|(/[^/,\\s\\p{C}]+)*)";
    private static final ValueType<Optional<String>> STORE_TYPE = matching(
                    "(?i)JKS|PKCS12|PEM", "one of JKS, PKCS12, PEM")
            .map(type -> type.toUpperCase(Locale.ROOT))
            .optional();

    public static final Setting<Optional<String>> CONNECT = broker(
            "zookeeper.connect",
            matching(
                            SERVER + "(\\s*,[\\s,]*" + SERVER + ")*[\\s,]*" + CHROOT,
                            "host:port, or several with commas between them, then an optional /path")
                    .map(servers -> servers.replaceAll("\\s", "").replaceAll(",+(?=,|/|$)", ""))
                    .optional(),
            null,
            "The ZooKeeper servers, and the znode under which this cluster lives; every broker needs it.");
    public static final Setting<Integer> SESSION_TIMEOUT_MS = broker(
            "zookeeper.session.timeout.ms",
            integers(1),
            18_000,
            "How long ZooKeeper waits for a silent broker before it counts as dead.");
    public static final Setting<Integer> CONNECTION_TIMEOUT_MS = broker(
                    "zookeeper.connection.timeout.ms",
                    integers(1),
                    null,
                    "How long a starting broker tries to reach ZooKeeper.")
            .orElse(SESSION_TIMEOUT_MS.key());
    public static final Setting<Integer> MAX_IN_FLIGHT_REQUESTS = broker(
            "zookeeper.max.in.flight.requests",
            integers(1),
            10,
            "How many requests to ZooKeeper may be unanswered at once.");
    public static final Setting<Boolean> SET_ACL = broker(
            "zookeeper.set.acl",
            flag(),
            false,
            "Whether new znodes can be changed only with this broker's login or certificate.");
    public static final Setting<Boolean> CLOSE_SECRETS = broker(
                    "rookery.zookeeper.close.secrets",
                    flag(),
                    true,
                    "Whether the znodes that hold secrets are closed to others once all brokers log in to ZooKeeper as one user.")
            .unlikeKafka(
                    "Once every broker is Rookery's and logs in to ZooKeeper as the same user, the znodes with secrets are closed to everybody else, where Kafka needs zookeeper.set.acl for that. Set it to false if other logins must read them.");
    public static final Setting<Optional<String>> SOCKET = broker(
            "zookeeper.clientCnxnSocket",
            oneOf("org.apache.zookeeper.ClientCnxnSocketNIO", "org.apache.zookeeper.ClientCnxnSocketNetty")
                    .optional(),
            null,
            "The socket of ZooKeeper's client. By default, Netty's with TLS, which needs it, and otherwise the other.");
    public static final Setting<Boolean> TLS =
            broker("zookeeper.ssl.client.enable", flag(), false, "Whether the link to ZooKeeper uses TLS.");
    public static final Setting<Optional<Path>> KEY_STORE = broker(
            "zookeeper.ssl.keystore.location",
            TlsSettings.FILE,
            null,
            "The file with the key and the certificate that the broker shows to ZooKeeper.");
    public static final Setting<Optional<String>> KEY_STORE_TYPE = broker(
            "zookeeper.ssl.keystore.type", STORE_TYPE, null, "Its format; by default, the end of its name says.");
    public static final Setting<Optional<String>> KEY_STORE_PASSWORD =
            broker("zookeeper.ssl.keystore.password", secret(), null, "Opens that file, and the key in it.");
    public static final Setting<Optional<Path>> TRUST_STORE = broker(
            "zookeeper.ssl.truststore.location",
            TlsSettings.FILE,
            null,
            "The file with the certificates that vouch for ZooKeeper; by default, Java's own.");
    public static final Setting<Optional<String>> TRUST_STORE_TYPE = broker(
            "zookeeper.ssl.truststore.type", STORE_TYPE, null, "Its format; by default, the end of its name says.");
    public static final Setting<Optional<String>> TRUST_STORE_PASSWORD =
            broker("zookeeper.ssl.truststore.password", secret(), null, "Opens that file.");
    public static final Setting<String> PROTOCOL = broker(
            "zookeeper.ssl.protocol",
            oneOf("TLSv1.2", "TLSv1.3"),
            "TLSv1.2",
            "The version of TLS, unless the next setting lists some.");
    public static final Setting<Optional<List<String>>> ENABLED_PROTOCOLS = broker(
            "zookeeper.ssl.enabled.protocols",
            TlsSettings.VERSIONS.optional(),
            null,
            "The versions of TLS. Older ones may be listed, but are never used.");
    public static final Setting<Optional<List<String>>> CIPHER_SUITES = broker(
            "zookeeper.ssl.cipher.suites",
            text().list().describedAs("a comma-separated list").optional(),
            null,
            "The cipher suites, by their Java names.");
    public static final Setting<Boolean> CHECK_HOST_NAMES = broker(
            "zookeeper.ssl.endpoint.identification.algorithm",
            TlsSettings.HOST_NAME_CHECK,
            "HTTPS",
            "Whether ZooKeeper's certificate must name the host that was dialled.");
    public static final Setting<Boolean> CHECK_REVOCATION_LISTS = broker(
            "zookeeper.ssl.crl.enable",
            flag(),
            false,
            "Whether that certificate is looked up in its issuer's revocation list.");
    public static final Setting<Boolean> CHECK_OCSP =
            broker("zookeeper.ssl.ocsp.enable", flag(), false, "Whether its issuer is asked about it by OCSP.");

    private ZooKeeperSettings() {}
}
