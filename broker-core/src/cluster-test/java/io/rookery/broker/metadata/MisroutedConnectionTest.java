package io.rookery.broker.metadata;

import static org.assertj.core.api.Assertions.assertThat;

import io.rookery.protocol.ErrorCode;
import io.rookery.protocol.message.ApiVersionsRequest;
import io.rookery.simulator.SimulatedClient;
import io.rookery.simulator.SimulatedCluster;
import org.jspecify.annotations.Nullable;
import org.junit.jupiter.api.Test;

class MisroutedConnectionTest {
    private final SimulatedClient client = new SimulatedCluster(1).start(1).newClient();
    private final String clusterId = client.metadata(1).clusterId();

    @Test
    void aClientThatMeantAnotherBrokerOrClusterIsToldToBootstrapAgain() {
        assertThat(greet(clusterId, 1)).isEqualTo(ErrorCode.NONE);
        assertThat(greet(null, -1)).isEqualTo(ErrorCode.NONE);
        assertThat(greet(clusterId, 2)).isEqualTo(ErrorCode.REBOOTSTRAP_REQUIRED);
        assertThat(greet("another", 1)).isEqualTo(ErrorCode.REBOOTSTRAP_REQUIRED);
        assertThat(greet(null, 1)).isEqualTo(ErrorCode.INVALID_REQUEST);
    }

    private ErrorCode greet(@Nullable String cluster, int broker) {
        return client.call(1, new ApiVersionsRequest("test", "1", cluster, broker, false))
                .errorCode();
    }
}
