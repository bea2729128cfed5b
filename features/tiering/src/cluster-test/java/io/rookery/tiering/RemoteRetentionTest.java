package io.rookery.tiering;

import static org.assertj.core.api.Assertions.assertThat;

import io.rookery.log.Log;
import io.rookery.protocol.ApiError;
import io.rookery.protocol.ErrorCode;
import io.rookery.protocol.TopicPartition;
import io.rookery.protocol.message.Api;
import io.rookery.registry.backup.MetadataCopy;
import io.rookery.simulator.ControllerClient;
import io.rookery.simulator.SimulatedCluster;
import io.rookery.tiering.layout.TieredTopic;
import io.rookery.tiering.store.MemoryBucket;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.junit.jupiter.api.Test;

class RemoteRetentionTest {
    private final TieredCluster tiers =
            new TieredCluster("log.retention.check.interval.ms=500", "log.initial.task.delay.ms=0");
    private final SimulatedCluster cluster = tiers.cluster;
    private final TopicPartition orders = tiers.create("orders", List.of(1, 2, 3));

    @Test
    void retentionSpansBothTiers() {
        tiers.write(orders, 13);
        tiers.awaitOffload(orders);
        int segmentBytes = (int) (tiers.head(orders).manifest().bytes() / 4);

        alter("set:retention.bytes=" + (2 * segmentBytes + 1));
        assertThat(tiers.readAll(3, orders)).isEqualTo(tiers.written.subList(6, 13));
        assertThat(tiers.fetch(1, orders, 5).errorCode()).isEqualTo(ErrorCode.OFFSET_OUT_OF_RANGE);
        tiers.assertNoLeftovers(orders);

        alter("set:retention.ms=1000");
        tiers.runRounds();
        assertThat(tiers.readAll(3, orders)).isEmpty();
        assertThat(tiers.bucket.keysWith("/segments/")).isEmpty();
    }

    @Test
    void aHoldSparesRemoteSegmentsButNotLocalOnes() {
        tiers.write(orders, 10);
        Log log = tiers.log(1, orders);
        alter("set:retention.ms=60000");
        log.configure(cluster.metrics(1).replicas().get(orders).policy().log().withHolders(Set.of("route")));
        log.release("route", 4);

        cluster.simulation.runFor(70_000);

        assertThat(List.of(log.startOffset(), log.localStartOffset())).containsExactly(3L, 10L);
    }

    @Test
    void aTrimDeletesObjectsButARisenStartOffsetAloneDoesNot() {
        tiers.write(orders, 10);
        tiers.awaitOffload(orders);

        tiers.log(1, orders).raiseStartOffset(3);
        tiers.runRounds();
        assertThat(tiers.bucket.keysWith("/segments/")).hasSize(3);

        assertThat(tiers.storage.trim(1, orders, 7)).isEqualTo("NONE 7");
        cluster.kill(1);
        cluster.awaitLeader(orders, 2);
        cluster.runUntil(() -> tiers.bucket.keysWith("/segments/").size() == 1);
        assertThat(tiers.readAll(2, orders)).isEqualTo(tiers.written.subList(7, 10));

        assertThat(tiers.storage.trim(2, orders, -1)).isEqualTo("NONE 10");
        tiers.write(orders, 6);
        tiers.awaitOffload(orders);
        assertThat(tiers.readAll(3, orders)).isEqualTo(tiers.written.subList(10, 16));
    }

    @Test
    void anIdlePartitionRollsAndIsUploaded() {
        alter("set:rookery.remote.roll.ms=5000");
        tiers.write(orders, 1);

        cluster.simulation.runFor(7000);

        assertThat(tiers.head(orders).range().endOffset()).isEqualTo(1);
        assertThat(tiers.head(orders).topic())
                .isEqualTo(new TieredTopic(
                        "orders",
                        1,
                        3,
                        Map.of(
                                "remote.storage.enable",
                                "true",
                                "local.retention.bytes",
                                "1",
                                "retention.ms",
                                "-1",
                                "rookery.remote.roll.ms",
                                "5000")));
    }

    @Test
    void aTopicThatExistsIsTieredPausedTurnedOffAndOnAgain() {
        TopicPartition plain = tiers.client().create("plain", List.of(1, 2, 3), "retention.ms=-1");
        tiers.write(plain, 7);
        tiers.configs.alter(2, "edit topic plain set:remote.storage.enable=true set:local.retention.bytes=1");
        tiers.awaitOffload(plain);

        tiers.configs.alter(2, "edit topic plain set:remote.log.copy.disable=true delete:local.retention.bytes");
        tiers.runRounds();
        tiers.write(plain, 6);
        tiers.runRounds();
        assertThat(tiers.head(plain).range().endOffset()).isEqualTo(6);
        assertThat(tiers.readAll(2, plain)).isEqualTo(tiers.written);

        tiers.configs.alter(
                2, "edit topic plain set:remote.storage.enable=false set:remote.log.delete.on.disable=true");
        tiers.runRounds();
        assertThat(tiers.bucket.keysWith("/plain+")).isEmpty();
        assertThat(tiers.readAll(2, plain)).isEqualTo(tiers.written.subList(6, 13));

        tiers.configs.alter(
                2,
                "edit topic plain set:remote.storage.enable=true delete:remote.log.copy.disable set:local.retention.bytes=1");
        tiers.awaitOffload(plain);
        assertThat(tiers.readAll(2, plain)).isEqualTo(tiers.written.subList(6, 13));
        tiers.assertNoLeftovers(plain);
    }

    @Test
    void settingsThatWouldLoseRecordsOrCannotWorkAreRefused() {
        tiers.client().create("plain", List.of(1));
        assertThat(refusal("orders set:remote.storage.enable=false")).contains("remote.log.delete.on.disable=true");
        assertThat(refusal("orders delete:remote.storage.enable")).contains("remote.log.delete.on.disable=true");
        assertThat(refusal("orders set:cleanup.policy=compact")).contains("compacted");
        assertThat(refusal("orders set:retention.ms=5 set:local.retention.ms=6"))
                .contains("more than retention.ms");
        assertThat(refusal("orders set:remote.log.copy.disable=true")).contains("local.retention.bytes");
        assertThat(refusal("orders set:rookery.remote.restore=true")).contains("new topic");

        tiers.bucket.decideBy(request -> request.operation() == MemoryBucket.Operation.PUT
                ? MemoryBucket.Outcome.IS_REFUSED
                : MemoryBucket.Outcome.WORKS);
        assertThat(refusal("plain set:remote.storage.enable=true")).contains("denies access");
        tiers.configs.alter(1, "edit topic orders set:retention.ms=60000");

        cluster.zooKeeper.put("/rookery/features", "{\"version\":1,\"enabled\":false,\"epoch\":2}");
        cluster.simulation.runFor(100);
        assertThat(refusal("plain set:remote.storage.enable=true")).contains("takeover finish");
        assertThat(refusal("plain set:remote.storage.enable=\0true")).contains("takeover finish");
        for (String key : List.of("remote.log.copy.disable", "remote.log.delete.on.disable")) {
            assertThat(refusal("plain set:" + key + "=TRUE")).contains(key, "takeover finish");
            tiers.configs.alter(1, "edit topic plain set:" + key + "=false");
            assertThat(tiers.configs.value(1, "topic plain " + key)).isEqualTo("false TOPIC");
        }
        cluster.stop(3);
        cluster.start(3);
    }

    @Test
    void aDeletedTopicsObjectsGoAfterAnOutageAndRestarts() {
        TopicPartition other = tiers.create("other", List.of(1, 2, 3));
        tiers.write(orders, 4);
        tiers.write(other, 4);
        tiers.awaitOffload(orders);
        tiers.awaitOffload(other);
        tiers.bucket.decideBy(request -> MemoryBucket.Outcome.FAILS);
        cluster.stop(3);
        new ControllerClient(tiers.client(), 1).delete("orders");
        tiers.runRounds();
        cluster.stop(2);
        cluster.stop(1);
        cluster.start(1, 2, 3);

        tiers.bucket.heal();
        cluster.runUntil(
                () -> cluster.zooKeeper.children("/rookery/remote_deletions").isEmpty());

        assertThat(tiers.bucket.keysWith("/orders+")).isEmpty();
        assertThat(tiers.bucket.keysWith("/other+")).hasSize(2);
    }

    @Test
    void lostZnodesDeleteNothing() {
        tiers.write(orders, 7);
        tiers.awaitOffload(orders);
        List<String> keys = tiers.bucket.keysWith("/segments/");
        cluster.zooKeeper.delete("/config/topics/orders");
        for (int broker : List.of(1, 2, 3)) {
            tiers.wipe(broker);
            cluster.awaitIsr(orders, 1, 2, 3);
            tiers.runRounds();
        }
        assertThat(tiers.readAll(cluster.leader(orders), orders)).isEqualTo(tiers.written);

        cluster.zooKeeper.delete("/brokers/topics/orders");
        cluster.zooKeeper.delete("/controller");
        cluster.simulation.runFor(10_000);
        assertThat(tiers.bucket.keysWith("/segments/")).isEqualTo(keys);
    }

    @Test
    void nothingExpiresWhileAnAbsentBrokerMayKnowALongerRetention() {
        alter("set:retention.ms=30000");
        tiers.write(orders, 7);
        tiers.awaitOffload(orders);
        cluster.start(4);
        tiers.client().create("plain", List.of(4));
        tiers.runRounds();
        MetadataCopy old = cluster.metadataCopy(1).orElseThrow();
        List<String> keys = tiers.bucket.keysWith("/segments/");
        cluster.zooKeeper.wipe();
        cluster.simulation.runFor(2000);
        cluster.running().forEach(cluster::kill);

        cluster.simulation.resultOf(cluster.restore(old));
        cluster.start(1, 2, 3);
        cluster.simulation.runFor(120_000);

        assertThat(cluster.leader(orders)).isPositive();
        assertThat(tiers.bucket.keysWith("/segments/")).containsAll(keys);
        cluster.start(4);
        cluster.runUntil(() -> tiers.bucket.keysWith("/segments/").isEmpty());
    }

    @Test
    void noLocalSegmentGoesForObjectsThatAreAboutToBeDeleted() {
        alter("set:local.retention.bytes=-1");
        tiers.write(orders, 7);
        tiers.runRounds();
        tiers.bucket.delayBy(request -> request.operation() == MemoryBucket.Operation.DELETE
                        && request.key().contains("/heads/")
                ? 10_000
                : 0);

        alter("set:remote.storage.enable=false set:remote.log.delete.on.disable=true");
        alter("set:remote.storage.enable=true set:local.retention.bytes=1");
        tiers.bucket.heal();
        cluster.simulation.runFor(30_000);

        tiers.awaitOffload(orders);
        assertThat(tiers.readAll(1, orders)).isEqualTo(tiers.written);
    }

    @Test
    void aTrimWhileTheStoreIsDownOutlivesItsLeaderOrIsRefused() {
        tiers.write(orders, 10);
        tiers.awaitOffload(orders);
        tiers.bucket.decideBy(request -> MemoryBucket.Outcome.FAILS);

        assertThat(tiers.storage.trim(1, orders, 3)).isEqualTo("NONE 3");
        cluster.stop(1);
        cluster.awaitLeader(orders, 2);
        tiers.runRounds();
        tiers.bucket.heal();
        cluster.runUntil(() -> tiers.bucket.keysWith("/segments/").size() == 2);
        tiers.bucket.decideBy(request -> MemoryBucket.Outcome.FAILS);
        cluster.start(1);
        cluster.awaitIsr(orders, 1, 2, 3);
        cluster.stop(2);
        cluster.awaitLeader(orders, 1);
        assertThat(tiers.storage.trim(1, orders, 6))
                .as("at a leader that has not reached the store yet")
                .startsWith("KAFKA_STORAGE_ERROR");
        tiers.bucket.heal();

        cluster.runUntil(() -> tiers.bucket.keysWith("/segments/").size() == 1);
        assertThat(tiers.readAll(3, orders)).isEqualTo(tiers.written.subList(6, 10));
    }

    @Test
    void noTopicIsTieredBesideABrokerOfAnEarlierRelease() {
        tiers.client().create("plain", List.of(1));
        // Broker 3 hangs up on a request that it does not know.
        cluster.network.onDelivery((node, frame) -> {
            if (node.equals(SimulatedCluster.host(3))
                    && frame.getShort(frame.readerIndex()) == Api.PROBE_REMOTE_STORAGE.key()) {
                frame.setShort(frame.readerIndex(), Short.MAX_VALUE);
            }
        });

        ApiError error = tiers.configs.outcome(1, "edit topic plain set:remote.storage.enable=true");

        assertThat(error.code()).isEqualTo(ErrorCode.POLICY_VIOLATION);
        assertThat(error.message()).contains("Broker 3", "earlier release");
        cluster.simulation.runFor(100);
        assertThat(tiers.bucket.keysWith("/probes/")).isEmpty();
    }

    @Test
    void noTopicIsTieredBesideABrokerWithAnotherStoreOrNone() {
        tiers.client().create("plain", List.of(1));
        cluster.with(new MemoryBucket(cluster.simulation)).start(4);
        assertThat(refusal("plain set:remote.storage.enable=true")).contains("Broker 4", "another store");

        cluster.stop(4);
        cluster.withoutBucket().start(4);
        assertThat(refusal("plain set:remote.storage.enable=true")).contains("Broker 4", "no remote storage");

        cluster.stop(4);
        tiers.runRounds();
        tiers.configs.alter(1, "edit topic plain set:remote.storage.enable=true");
    }

    private void alter(String edit) {
        tiers.configs.alter(1, "edit topic orders " + edit);
        tiers.runRounds();
    }

    private String refusal(String edit) {
        ApiError error = tiers.configs.outcome(1, "edit topic " + edit);
        assertThat(error.code()).isEqualTo(ErrorCode.INVALID_CONFIG);
        return error.message();
    }
}
