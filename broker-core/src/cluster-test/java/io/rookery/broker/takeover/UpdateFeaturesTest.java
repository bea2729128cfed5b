package io.rookery.broker.takeover;

import static org.assertj.core.api.Assertions.assertThat;

import io.rookery.protocol.ErrorCode;
import io.rookery.protocol.message.UpdateFeaturesRequest;
import io.rookery.protocol.message.UpdateFeaturesResponse;
import io.rookery.registry.Registry;
import io.rookery.registry.Znode;
import io.rookery.registry.ZnodeOperation;
import io.rookery.registry.ZnodePaths;
import io.rookery.simulator.SimulatedClient;
import io.rookery.simulator.SimulatedCluster;
import java.util.List;
import java.util.Optional;
import org.junit.jupiter.api.Test;

class UpdateFeaturesTest {
    private final SimulatedCluster cluster = new SimulatedCluster(1).start(1, 2, 3);
    private final SimulatedClient client = cluster.newClient();

    @Test
    void onlyTheLevelThatTheSwitchStandsForIsAccepted() {
        assertThat(update("share.version", 2, false).errorCode()).isEqualTo(ErrorCode.NONE);
        assertThat(update("share.version", 0, false).errorMessage()).contains("only level 2");
        assertThat(update("metadata.version", 25, false).errorMessage()).contains("KRaft");
    }

    @Test
    void raisingAFlagFinishesATakeoverOnceEveryBrokerRunsRookery() {
        client.create("orders", List.of(1, 3));
        Registry registry = cluster.session(1);
        Optional<Znode> node = cluster.simulation.resultOf(registry.read(ZnodePaths.FEATURE_SWITCH));
        String off = "{\"version\":1,\"enabled\":false,\"epoch\":2}";
        cluster.simulation.resultOf(registry.write(List.of(ZnodeOperation.put(ZnodePaths.FEATURE_SWITCH, off, node))));
        cluster.stop(3);

        assertThat(update("group.version", 1, false).errorCode()).isEqualTo(ErrorCode.FEATURE_UPDATE_FAILED);
        cluster.start(3);
        assertThat(update("group.version", 1, true).errorCode()).isEqualTo(ErrorCode.NONE);
        var downgrade = new UpdateFeaturesRequest.Update("group.version", (short) 1, false, (byte) 2);
        assertThat(client.call(1, new UpdateFeaturesRequest(5000, List.of(downgrade), false))
                        .errorCode())
                .isEqualTo(ErrorCode.INVALID_UPDATE_VERSION);
        assertThat(cluster.zooKeeper.text(ZnodePaths.FEATURE_SWITCH)).contains(off);

        assertThat(update("group.version", 1, false).errorCode()).isEqualTo(ErrorCode.NONE);
        assertThat(cluster.zooKeeper.text(ZnodePaths.FEATURE_SWITCH).orElseThrow())
                .contains("\"enabled\":true");
    }

    private UpdateFeaturesResponse update(String flag, int level, boolean validateOnly) {
        var update = UpdateFeaturesRequest.Update.builder()
                .feature(flag)
                .maxVersionLevel((short) level)
                .build();
        return client.call(1, new UpdateFeaturesRequest(5000, List.of(update), validateOnly));
    }
}
