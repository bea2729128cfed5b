package io.rookery.config;

import static org.assertj.core.api.Assertions.assertThat;

import io.rookery.api.BrokerContext;
import io.rookery.protocol.ApiError;
import io.rookery.protocol.ErrorCode;
import io.rookery.simulator.ConfigClient;
import io.rookery.simulator.SampleFeatureSettings;
import io.rookery.simulator.SimulatedCluster;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class SettingFamiliesTest {
    private final SimulatedCluster cluster = new SimulatedCluster(2).start(1, 2);
    private final ConfigClient configs = new ConfigClient(cluster);

    @Test
    void aMemberIsStoredDescribedAndReadAsItWasGiven() {
        cluster.newClient().create("orders", List.of(1), "rookery.sample.eu-1.note=x IN ('a, b')");

        assertThat(configs.value(2, "topic orders rookery.sample.eu-1.note")).isEqualTo("x IN ('a, b') TOPIC");
        BrokerContext elsewhere = cluster.metrics(2).context();
        assertThat(cluster.simulation
                        .resultOf(elsewhere.readTopicSettings("orders"))
                        .orElseThrow()
                        .members(SampleFeatureSettings.NOTE))
                .isEqualTo(Map.of("eu-1", "x IN ('a, b')"));
        assertThat(cluster.simulation.resultOf(elsewhere.readTopicSettings("none")))
                .isEmpty();
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            rookery.sample.a.b.note=x  | The nearest is rookery.sample.NAME.note, where NAME is 1 to 64 letters
            rookery.sample..note=x     | has no setting
            rookery.sample.note=x      | has no setting
            rookery.sample.eu.start=5  | Only brokers set rookery.sample.eu.start
            """)
    void aWrongKeyIsRefused(String setting, String message) {
        cluster.newClient().create("orders", List.of(1));

        ApiError refusal = configs.outcome(2, "edit topic orders set:" + setting);

        assertThat(refusal.code()).isEqualTo(ErrorCode.INVALID_CONFIG);
        assertThat(refusal.message()).contains(message);
    }
}
