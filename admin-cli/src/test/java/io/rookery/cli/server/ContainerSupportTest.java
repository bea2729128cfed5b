package io.rookery.cli.server;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class ContainerSupportTest {
    @ParameterizedTest
    @CsvSource({
        "KAFKA_BROKER_ID, broker.id",
        "KAFKA_CFG_LOG_DIRS, log.dirs",
        "ROOKERY_EVENT_LOOPS, rookery.event.loops",
        "KAFKA_ROOKERY_EVENT_LOOPS, rookery.event.loops",
        "KAFKA_LISTENER_NAME_A__B___C_X, listener.name.a_b-c.x",
        "KAFKA_SASL_KERBEROS_SERVICE_NAME, sasl.kerberos.service.name",
        "KAFKA_MISSPELT_PORT, misspelt.port"
    })
    void aVariableNamesASetting(String variable, String setting) {
        assertThat(inImage(variable, "Value").settings()).isEqualTo(Map.of(setting, "Value"));
    }

    @ParameterizedTest
    @CsvSource({
        "PATH, /bin",
        "ROOKERY_JAVA_OPTS, -Xmx1g",
        "ROOKERY_JRE_IMAGE, jre",
        "KAFKA_OPTS, -Da",
        "KAFKA_HEAP_OPTS, -Xmx1g",
        "KAFKA_JMX_PORT, 9999",
        "KAFKA_LOG4J_ROOT_LOGLEVEL, WARN",
        "KAFKA_PORT, tcp://10.0.0.1:9092",
        "KAFKA_PORT_9092_TCP_ADDR, 10.0.0.1",
        "KAFKA_SERVICE_HOST, 10.0.0.1",
        "KAFKA_SSL_SERVICE_PORT_CLIENTS, 9093",
        "ROOKERY_ZOOKEEPER_PORT, tcp://10.0.0.2:2181"
    })
    void otherVariablesAreLeftAlone(String variable, String value) {
        assertThat(inImage(variable, value).settings()).isEmpty();
    }

    @Test
    void outsideTheImageNoVariableIsASetting() {
        assertThat(new ContainerSupport(Map.of("KAFKA_BROKER_ID", "1")).settings())
                .isEmpty();
    }

    private static ContainerSupport inImage(String variable, String value) {
        return new ContainerSupport(Map.of("ROOKERY_CONTAINER", "true", variable, value));
    }
}
