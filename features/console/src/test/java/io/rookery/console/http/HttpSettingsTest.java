package io.rookery.console.http;

import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.rookery.settings.BrokerSettings;
import java.util.Map;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class HttpSettingsTest {
    @ParameterizedTest
    @ValueSource(strings = {"8092", "http://localhost:8092", "localhost:65536"})
    void aMalformedHttpListenerIsRefusedWithAnExample(String value) {
        assertThatThrownBy(() -> BrokerSettings.of(
                        Map.of("zookeeper.connect", "localhost:2181", "rookery.http.listener", value)))
                .hasMessageContainingAll("rookery.http.listener", value, "127.0.0.1:8092");
    }
}
