package io.rookery.replication.fetch;

import static org.assertj.core.api.Assertions.assertThat;

import io.rookery.protocol.Uuid;
import io.rookery.protocol.message.FetchRequest;
import java.util.List;
import org.junit.jupiter.api.Test;

class FetchParamsTest {
    @Test
    void theBrokersLimitCapsBothSizes() {
        FetchParams params = of(FetchRequest.builder().minBytes(5000).maxBytes(9000), 12);

        assertThat(params.maxBytes()).isEqualTo(1000);
        assertThat(params.minBytes()).isEqualTo(1000);
        assertThat(of(FetchRequest.builder().maxBytes(-1), 12).maxBytes()).isZero();
    }

    @Test
    void fromVersion15TheReplicaIdIsInTheReplicaState() {
        var request = FetchRequest.builder().replicaId(2).replicaState(new FetchRequest.ReplicaState(3, 9));

        assertThat(of(request, 14).replicaId()).isEqualTo(2);
        assertThat(of(request, 15).replicaId()).isEqualTo(3);
    }

    @Test
    void aFollowerReadsUncommittedRecordsWhateverItAsks() {
        assertThat(of(from(-1).isolationLevel((byte) 1), 12).readCommitted()).isTrue();
        assertThat(of(from(2).isolationLevel((byte) 1), 12).readCommitted()).isFalse();
    }

    @Test
    void followersAndOldConsumersNeedTheLeader() {
        assertThat(of(from(2), 12).needsLeader()).isTrue();
        assertThat(of(from(-1), 10).needsLeader()).isTrue();
        assertThat(of(from(-1), 11).needsLeader()).isFalse();
        assertThat(of(from(-2), 10).needsLeader()).as("a debugging tool").isFalse();
    }

    @Test
    void aNameThatNoTopicCanHaveIsNoted() {
        assertThat(of(naming("t".repeat(249)), 12).hasOverlongName()).isFalse();
        assertThat(of(naming("t".repeat(250)), 12).hasOverlongName()).isTrue();
    }

    private static FetchRequest.Builder from(int replicaId) {
        return FetchRequest.builder().replicaId(replicaId);
    }

    private static FetchRequest.Builder naming(String topic) {
        return FetchRequest.builder().topics(List.of(new FetchRequest.Topic(topic, Uuid.ZERO, List.of())));
    }

    private static FetchParams of(FetchRequest.Builder request, int version) {
        return FetchParams.of(request.build(), version, FetchOrigin.UNCHECKED, 1000);
    }
}
