package io.rookery.cli.client;

import io.rookery.cli.console.Words;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;
import org.apache.kafka.clients.CommonClientConfigs;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.consumer.ConsumerConfig;
import org.apache.kafka.clients.consumer.KafkaConsumer;
import org.apache.kafka.common.KafkaException;
import org.apache.kafka.common.serialization.ByteArrayDeserializer;

/** Finds out why a cluster has not answered. */
final class ConnectionDiagnosis {
    private static final Duration PATIENCE = Duration.ofSeconds(2);

    private ConnectionDiagnosis() {}

    static String explain(Admin admin, Map<String, Object> properties, int seconds) {
        Object bootstrap = properties.get(CommonClientConfigs.BOOTSTRAP_SERVERS_CONFIG);
        if (total(admin, "connection-creation-total") == 0) {
            return "No cluster answered at %s within %d seconds. Start one with 'rookery cluster', or check --bootstrap-server."
                    .formatted(bootstrap, seconds);
        }
        Optional<List<String>> advertised =
                total(admin, "response-total") == 0 ? Optional.empty() : advertised(properties);
        return advertised
                .map(addresses ->
                        "The broker at %s answers, but the addresses that the cluster advertises do not%s. Set the brokers' advertised.listeners to addresses that this machine can reach."
                                .formatted(bootstrap, addresses.isEmpty() ? "" : ": " + Words.some(addresses)))
                .orElse(
                        "Something listens at %s, but no cluster answered within %d seconds. Check the port, and give --command-config if it needs TLS or a login."
                                .formatted(bootstrap, seconds));
    }

    /** Only a consumer puts a question to the bootstrap address itself, and it tells only of brokers with replicas. */
    private static Optional<List<String>> advertised(Map<String, Object> properties) {
        Map<String, Object> ungrouped = new HashMap<>(properties);
        ungrouped.remove(ConsumerConfig.GROUP_ID_CONFIG);
        try (var consumer = new KafkaConsumer<>(ungrouped, new ByteArrayDeserializer(), new ByteArrayDeserializer())) {
            return Optional.of(consumer.listTopics(PATIENCE).values().stream()
                    .flatMap(List::stream)
                    .flatMap(partition -> Stream.of(partition.replicas()))
                    .filter(node -> !node.isEmpty())
                    .map(node -> node.host() + ":" + node.port())
                    .distinct()
                    .sorted()
                    .toList());
        } catch (KafkaException e) {
            return Optional.empty();
        }
    }

    private static double total(Admin admin, String name) {
        return admin.metrics().values().stream()
                .filter(metric -> metric.metricName().name().equals(name))
                .mapToDouble(metric -> (Double) metric.metricValue())
                .sum();
    }
}
