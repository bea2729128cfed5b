package io.rookery.it;

import static io.rookery.it.harness.EmbeddedBrokers.ask;
import static io.rookery.it.harness.EmbeddedBrokers.client;
import static org.assertj.core.api.Assertions.assertThat;

import io.rookery.it.harness.EmbeddedBrokers;
import io.rookery.it.harness.SteadyWriter;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.apache.kafka.clients.admin.NewTopic;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Halfway through the rolling restart that moves the brokers to a secured listener. */
class ChangingListenersIT {
    private static final String SETTINGS = """
            listeners=PLAINTEXT://127.0.0.1:0,SASL_PLAINTEXT://127.0.0.1:0
            min.insync.replicas=2
            sasl.enabled.mechanisms=PLAIN
            sasl.mechanism.inter.broker.protocol=PLAIN
            listener.name.sasl_plaintext.plain.sasl.jaas.config=org.apache.kafka.common.security.plain.PlainLoginModule \
            required username="broker" password="secret" user_broker="secret";
            """;

    @Test
    void eachFollowerUsesItsOwnListener(@TempDir Path folder) {
        try (var brokers = new EmbeddedBrokers(folder)) {
            Map<String, Object> open = client(brokers.start(1, SETTINGS), "PLAINTEXT", "");
            brokers.start(2, SETTINGS + "inter.broker.listener.name=SASL_PLAINTEXT");
            var topic = new NewTopic("orders", Map.of(0, List.of(1, 2), 1, List.of(2, 1)));
            ask(open, admin -> admin.createTopics(List.of(topic)).all());

            try (var writer = new SteadyWriter(open.get("bootstrap.servers").toString(), "orders", 2)) {
                writer.awaitProgress();
                assertThat(writer.finish()).noneMatch(List::isEmpty);
            }
        }
    }
}
