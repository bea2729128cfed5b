package io.rookery.cli.server;

import io.rookery.broker.BrokerServer;
import io.rookery.protocol.Address;
import io.rookery.protocol.Endpoint;
import io.rookery.protocol.SecurityProtocol;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.LinkedHashMap;
import java.util.Locale;
import java.util.Map;
import java.util.TreeMap;
import java.util.regex.Pattern;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** What a server does only in the image: it takes settings from variables, and tells the health check where it is. */
final class ContainerSupport {
    private static final Logger LOG = LoggerFactory.getLogger(ContainerSupport.class);

    /** Set by docker/Dockerfile. On a host, a stray KAFKA_* variable must not change a broker. */
    private static final String MARKER = "ROOKERY_CONTAINER";

    /** Read by docker/health. */
    private static final Path ANNOUNCEMENT = Path.of("/tmp/rookery-server");

    private static final Path SELF_CHECK = Path.of("/tmp/rookery-live");

    private static final Pattern FOR_SCRIPTS = Pattern.compile(
            "\\w+_(OPTS|HOME)|ROOKERY_(CONTAINER|JRE_IMAGE|VERSION)|KAFKA_(VERSION|DEBUG|PORT|(JMX|LOG4J|TOOLS)_\\w+)");

    /** Kubernetes sets these for every service, and so for one named kafka or rookery-headless. */
    private static final Pattern SERVICE_LINK =
            Pattern.compile("\\w+_(SERVICE_(HOST|PORT\\w*)=.*|PORT_\\d+_\\w+=.*|PORT=(tcp|udp|sctp)://.*)");

    private final Map<String, String> environment;

    ContainerSupport(Map<String, String> environment) {
        this.environment = environment.containsKey(MARKER) ? new TreeMap<>(environment) : Map.of();
    }

    /** A misspelt name is kept, so that the broker warns of it. */
    Map<String, String> settings() {
        Map<String, String> settings = new LinkedHashMap<>();
        environment.forEach((variable, value) -> {
            if (isSetting(variable, value)) {
                settings.put(settingName(variable), value);
            }
        });
        return settings;
    }

    void announceBroker(BrokerServer broker, Endpoint listener) {
        if (listener.protocol() == SecurityProtocol.PLAINTEXT) {
            announce("broker " + reachable(listener.address()) + " " + broker.id());
        } else if (environment.containsKey(MARKER)) {
            new ContainerHealthCheck(broker, SELF_CHECK).repeat();
            announce("secured " + SELF_CHECK);
        }
    }

    void announceZooKeeper(Address listener) {
        announce("zookeeper " + reachable(listener));
    }

    private void announce(String line) {
        if (environment.containsKey(MARKER)) {
            try {
                Files.writeString(ANNOUNCEMENT, line + "\n");
            } catch (IOException e) {
                LOG.warn("The health check will fail. Make /tmp writable: {}", e.toString());
            }
        }
    }

    private static String reachable(Address listener) {
        boolean everyInterface = listener.host().matches("[0.:]*");
        return (everyInterface ? "127.0.0.1" : listener.host()) + " " + listener.port();
    }

    private static boolean isSetting(String variable, String value) {
        return (variable.startsWith("KAFKA_") || variable.startsWith("ROOKERY_"))
                && !FOR_SCRIPTS.matcher(variable).matches()
                && !SERVICE_LINK.matcher(variable + "=" + value).matches();
    }

    private static String settingName(String variable) {
        return variable.replaceFirst("^KAFKA_(CFG_)?", "")
                .toLowerCase(Locale.ROOT)
                .replace('_', '.')
                .replace("...", "-")
                .replace("..", "_");
    }
}
