package io.rookery.tiering;

import static org.assertj.core.api.Assertions.assertThat;

import io.rookery.protocol.TopicPartition;
import io.rookery.protocol.message.DescribeTieringRequest;
import io.rookery.protocol.message.DescribeTieringResponse;
import io.rookery.simulator.ConsoleClient;
import io.rookery.tiering.store.MemoryBucket.Outcome;
import java.io.IOException;
import java.util.List;
import org.jspecify.annotations.Nullable;
import org.junit.jupiter.api.Test;

class TieringReportTest {
    private final TieredCluster tiered = new TieredCluster(
            "remote.log.storage.system.enable=true",
            "rookery.remote.url=file:///simulated",
            "rookery.http.console=read");

    @Test
    void anOutageShowsAsTroubleAndLagUntilItEnds() {
        TopicPartition orders = tiered.create("orders", List.of(1, 2, 3));
        tiered.write(orders, 7);
        tiered.awaitOffload(orders);
        DescribeTieringResponse.TieredPartition before =
                describe("orders").replicas().get(0);
        assertThat(before.remoteBytes()).isGreaterThan(before.localBytes());
        assertThat(describe(null).replicas()).isEmpty();

        tiered.bucket.decideBy(request -> Outcome.IS_REFUSED);
        tiered.write(orders, 7);
        tiered.cluster.simulation.runFor(5000);
        assertThat(describe(null).replicas().get(0).troubles()).anyMatch(trouble -> trouble.contains("denies access"));
        assertThat(describe("orders").replicas().get(0).pendingBytes()).isPositive();
        assertThat(tiered.cluster.tiering(1).statuses().get(0).lagMillis()).isBetween(4000L, 6000L);

        tiered.bucket.heal();
        tiered.awaitOffload(orders);
        tiered.runRounds();
        assertThat(describe(null).replicas()).isEmpty();
        assertThat(tiered.cluster.tiering(1).statuses().get(0).lagMillis()).isZero();
    }

    @Test
    void aBrokerStartsWithoutItsStoreAndSaysWhyUntilThatWorks() {
        tiered.bucket.decideBy(request -> Outcome.IS_REFUSED);
        tiered.cluster.stop(1);
        tiered.cluster.start(1);
        tiered.runRounds();
        assertThat(describe(null).storeTrouble()).contains("denies access");

        tiered.bucket.heal();
        tiered.cluster.simulation.runFor(6000);

        assertThat(describe(null).storeTrouble()).isNull();
    }

    @Test
    void theConsoleHasRemoteSizesOnlyForATieredTopic() throws IOException {
        TopicPartition orders = tiered.create("orders", List.of(2, 3, 1));
        tiered.client().create("plain", List.of(1));
        tiered.write(orders, 7);
        tiered.awaitOffload(orders);
        var console = new ConsoleClient(tiered.cluster, 1);

        assertThat(console.get("topic", "topic", "orders")
                        .json()
                        .at("/remoteSizes/0")
                        .asLong())
                .isPositive()
                .isEqualTo(tiered.head(orders).manifest().bytes());
        assertThat(console.get("topic", "topic", "plain").json().hasNonNull("remoteSizes"))
                .isFalse();
    }

    private DescribeTieringResponse describe(@Nullable String topic) {
        return tiered.client().call(1, new DescribeTieringRequest(topic), 0);
    }
}
