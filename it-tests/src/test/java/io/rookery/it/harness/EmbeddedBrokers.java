package io.rookery.it.harness;

import io.rookery.broker.BrokerServer;
import io.rookery.protocol.Endpoint;
import io.rookery.registry.embedded.EmbeddedZooKeeper;
import io.rookery.settings.BrokerSettings;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import java.util.stream.Collectors;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.common.KafkaFuture;

/** Brokers in this JVM whose listeners the test chooses, and their ZooKeeper. */
public final class EmbeddedBrokers implements AutoCloseable {
    private final Path folder;
    private final EmbeddedZooKeeper zooKeeper;
    private final List<BrokerServer> started = new ArrayList<>();

    public EmbeddedBrokers(Path folder) {
        this.folder = folder;
        zooKeeper = EmbeddedZooKeeper.start(folder.resolve("zookeeper"));
    }

    /** The lines are key=value, and a later one wins. */
    public BrokerSettings settings(int id, String lines) {
        Map<String, String> given =
                pairs("""
                broker.id=%d
                log.dirs=%s
                zookeeper.connect=%s
                connection.failed.authentication.delay.ms=1
                """.formatted(id, folder.resolve("broker-" + id), zooKeeper.connectString()) + lines);
        return BrokerSettings.of(given);
    }

    public BrokerServer start(int id, String lines) {
        BrokerServer broker = BrokerServer.start(settings(id, lines));
        started.add(broker);
        return broker;
    }

    /** A client's properties for one of the broker's listeners. */
    public static Map<String, Object> client(BrokerServer broker, String listener, String lines) {
        Endpoint endpoint = endpoint(broker, listener);
        Map<String, Object> properties = new HashMap<>(pairs(lines));
        properties.put("bootstrap.servers", endpoint.address().toString());
        properties.put("security.protocol", endpoint.protocol().name());
        return properties;
    }

    public static Endpoint endpoint(BrokerServer broker, String listener) {
        return broker.endpoints().stream()
                .filter(each -> each.listener().equals(listener))
                .findFirst()
                .orElseThrow();
    }

    /** Asks Kafka's admin client one thing, on connections of its own. */
    public static <T> T ask(Map<String, Object> client, Function<Admin, KafkaFuture<T>> question) {
        Admin admin = Admin.create(client);
        try {
            return question.apply(admin)
                    .toCompletionStage()
                    .toCompletableFuture()
                    .join();
        } finally {
            admin.close(Duration.ZERO);
        }
    }

    public static int countBrokers(Map<String, Object> client) {
        return ask(client, admin -> admin.describeCluster().nodes()).size();
    }

    @Override
    public void close() {
        started.forEach(BrokerServer::closeWithoutHandover);
        zooKeeper.close();
    }

    private static Map<String, String> pairs(String lines) {
        return lines.lines()
                .filter(line -> !line.isBlank())
                .map(line -> line.split("=", 2))
                .collect(Collectors.toMap(pair -> pair[0], pair -> pair[1], (earlier, later) -> later));
    }
}
