package io.rookery.tiering;

import static org.assertj.core.api.Assertions.assertThat;

import io.netty.buffer.ByteBuf;
import io.rookery.api.progress.ProgressOwner;
import io.rookery.log.local.LocalLog;
import io.rookery.protocol.ErrorCode;
import io.rookery.protocol.TopicPartition;
import io.rookery.protocol.records.Codec;
import io.rookery.protocol.records.TestBatches;
import io.rookery.simulator.SimulatedClient;
import io.rookery.simulator.SimulatedCluster;
import io.rookery.tiering.layout.PartitionFolder;
import io.rookery.tiering.layout.PublishedHeads;
import io.rookery.tiering.store.MemoryBucket;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

class TieringFaultsTest {
    private final TieredCluster tiers = new TieredCluster("log.dirs=/data,/more");
    private final SimulatedCluster cluster = tiers.cluster;
    private final MemoryBucket bucket = tiers.bucket;
    private final TopicPartition orders = tiers.create("orders", List.of(1, 2, 3));

    @Test
    void everyDiskIsWipedInTurnAndOnlyTheTailIsCopied() {
        assertThat(retry()).isEqualTo("NONE@0");
        tiers.written.add("once");
        for (int broker : List.of(1, 2, 3)) {
            tiers.write(orders, 7);
            tiers.awaitOffload(orders);
            tiers.wipe(broker);
            cluster.awaitIsr(orders, 1, 2, 3);
            assertThat(((LocalLog) tiers.log(broker, orders)).state().appendedBytes())
                    .isLessThan(240);
            tiers.runRounds();
        }

        assertThat(retry()).as("a retry of the very first batch").isEqualTo("NONE@0");
        assertThat(tiers.log(3, orders).epochAt(0)).isZero();
        assertThat(tiers.readAll(cluster.leader(orders), orders)).isEqualTo(tiers.written);
    }

    @Test
    void whileTheStoreIsDownWritesGoOnAndNothingLocalGoes() {
        tiers.write(orders, 4);
        tiers.awaitOffload(orders);
        bucket.decideBy(request -> request.operation() == MemoryBucket.Operation.PUT
                ? MemoryBucket.Outcome.LOSES_REPLY
                : MemoryBucket.Outcome.FAILS);
        tiers.write(orders, 9);
        cluster.simulation.runFor(20_000);
        assertThat(tiers.troubles(1)).contains("orders-0 cannot upload");
        assertThat(cluster.tiering(1).statuses().get(0).pendingBytes()).isPositive();
        assertThat(bucket.keysWith("/segments/")).hasSizeLessThan(7);
        cluster.stop(1);
        cluster.awaitLeader(orders, 2);
        tiers.write(orders, 3);
        assertThat(tiers.log(2, orders).localStartOffset()).isEqualTo(3);

        bucket.heal();
        tiers.awaitOffload(orders);
        tiers.runRounds();

        assertThat(tiers.readAll(2, orders)).isEqualTo(tiers.written);
        assertThat(tiers.troubles(2)).isEmpty();
        tiers.assertNoLeftovers(orders);
    }

    @Test
    void aBacklogIsSentSideBySideAndRecordedInOrder() {
        writeBacklogOfFourSegments();
        bucket.delayBy(request -> isSegment(request, 0) ? 5000 : 0);
        tiers.configs.alter(1, "edit topic orders set:remote.log.copy.disable=false");

        cluster.runUntil(() -> bucket.keysWith("/segments/").size() == 2);
        tiers.runRounds();
        assertThat(tiers.namedKeys(orders)).isEmpty();
        assertThat(cluster.tiering(1).statuses().get(0).pendingBytes()).isPositive();

        bucket.heal();
        cluster.runUntil(() -> tiers.head(orders).range().endOffset() == 12);
        assertAllIsRemoteOnce();
    }

    @Test
    void whatFollowsAFailedUploadIsNotRecordedButSentAgain() {
        writeBacklogOfFourSegments();
        bucket.decideBy(request -> isSegment(request, 3) ? MemoryBucket.Outcome.FAILS : MemoryBucket.Outcome.WORKS);
        tiers.configs.alter(1, "edit topic orders set:remote.log.copy.disable=false");

        tiers.runRounds();
        assertThat(tiers.head(orders).range().endOffset()).isEqualTo(3);

        bucket.heal();
        assertAllIsRemoteOnce();
    }

    private void writeBacklogOfFourSegments() {
        tiers.runRounds();
        tiers.configs.alter(1, "edit topic orders set:remote.log.copy.disable=true set:local.retention.bytes=-2");
        tiers.runRounds();
        tiers.write(orders, 13);
        assertThat(bucket.keysWith("/segments/")).isEmpty();
    }

    private void assertAllIsRemoteOnce() {
        tiers.configs.alter(1, "edit topic orders set:local.retention.bytes=1");
        tiers.awaitOffload(orders);
        tiers.runRounds();
        assertThat(tiers.readAll(1, orders)).isEqualTo(tiers.written);
        tiers.assertNoLeftovers(orders);
    }

    private static boolean isSegment(MemoryBucket.Request request, long baseOffset) {
        return request.operation() == MemoryBucket.Operation.PUT
                && request.key().contains("/segments/%019d".formatted(baseOffset));
    }

    @Test
    void recordsThatFillPooledBuffersComeBackWhole() {
        TopicPartition large = tiers.create("large", List.of(1), "segment.bytes=400000", "min.insync.replicas=1");
        List<String> values = IntStream.range(0, 9)
                .mapToObj(number -> String.valueOf(number).repeat(90_000))
                .toList();
        values.forEach(value -> tiers.client().produce(1, large, SimulatedClient.ALL, value));
        tiers.awaitOffload(large);

        assertThat(tiers.log(1, large).localStartOffset()).isEqualTo(8);
        assertThat(tiers.readAll(1, large)).isEqualTo(values);
    }

    @Test
    void aDeposedLeadersUploadNeverCounts() {
        tiers.runRounds();
        bucket.delayBy(
                request -> request.client().equals("broker-1") && request.key().contains("/segments/") ? 30_000 : 0);
        tiers.write(orders, 4);
        tiers.runRounds();
        cluster.cutFromPeers(1);
        cluster.session(1).cutOff();
        cluster.awaitLeader(orders, 2);
        tiers.write(orders, 6);
        cluster.runUntil(() -> !bucket.keysWith("-0000000000000000003-0-").isEmpty());

        cluster.heal();
        bucket.heal();
        cluster.simulation.runFor(40_000);

        assertThat(bucket.keysWith("-0000000000000000003-0-")).isEmpty();
        assertThat(tiers.readAll(1, orders)).isEqualTo(tiers.written);
        tiers.assertNoLeftovers(orders);
    }

    @Test
    void aLeaderWithOtherBoundariesGoesOnWhereTheLastOneStopped() {
        tiers.write(orders, 1);
        LocalLog first = (LocalLog) tiers.log(1, orders);
        first.context()
                .maintain(() -> first.roller().rollIfActive(first.segments().active()));
        tiers.write(orders, 4);
        tiers.runRounds();
        cluster.stop(1);
        cluster.awaitLeader(orders, 2);
        tiers.write(orders, 5);
        tiers.awaitOffload(orders);

        assertThat(tiers.namedKeys(orders))
                .extracting(key -> Long.parseLong(key.split("/segments/", 2)[1].substring(0, 19)))
                .containsExactly(0L, 1L, 4L, 6L);
        assertThat(tiers.readAll(3, orders)).isEqualTo(tiers.written);
    }

    @Test
    void anUncleanLeaderSetsTheLostRecordsAsideAndServesItsOwn() {
        TopicPartition loose =
                tiers.create("loose", List.of(1, 2), "unclean.leader.election.enable=true", "min.insync.replicas=1");
        tiers.write(loose, 4);
        tiers.awaitOffload(loose);
        cluster.stop(2);
        tiers.write(loose, 6);
        tiers.awaitOffload(loose);
        List<String> before = tiers.namedKeys(loose);
        bucket.decideBy(request -> MemoryBucket.Outcome.FAILS);
        cluster.stop(1);
        cluster.start(2);
        cluster.awaitLeader(loose, 2);
        tiers.written.subList(4, 10).replaceAll(value -> "lost");
        tiers.write(loose, 1);

        bucket.heal();
        tiers.runRounds();
        tiers.write(loose, 6);
        cluster.start(1);
        cluster.awaitIsr(loose, 1, 2);
        tiers.awaitOffload(loose);

        tiers.written.removeIf("lost"::equals);
        assertThat(tiers.readAll(1, loose)).isEqualTo(tiers.written);
        assertThat(tiers.readAll(2, loose)).isEqualTo(tiers.written);
        assertThat(bucket.objects()).containsKeys(before.toArray(String[]::new));
        assertThat(bucket.keysWith("/set-aside/")).hasSize(1);
    }

    @Test
    void anOnlyReplicaThatLosesItsDiskGoesOnAfterItsRemoteRecords() {
        TopicPartition single =
                tiers.create("single", List.of(3), "unclean.leader.election.enable=true", "min.insync.replicas=1");
        tiers.write(single, 7);
        tiers.awaitOffload(single);
        cluster.simulation.resultOf(cluster.progress(1)
                .deleteAll(
                        new ProgressOwner("tiering", cluster.topicId("single").toString())));
        bucket.decideBy(request -> MemoryBucket.Outcome.FAILS);
        tiers.wipe(3);
        cluster.awaitLeader(single, 3);
        tiers.runRounds();
        assertThat(tiers.client().produce(3, single, SimulatedClient.ALL, "early"))
                .startsWith("KAFKA_STORAGE_ERROR");
        assertThat(tiers.fetch(3, single, 5).errorCode()).isEqualTo(ErrorCode.KAFKA_STORAGE_ERROR);

        bucket.heal();
        tiers.runRounds();
        tiers.write(single, 1);

        tiers.written.remove("v006");
        assertThat(tiers.readAll(3, single)).isEqualTo(tiers.written);
    }

    @Test
    void nothingGoesForABucketThatLacksTheObjects() {
        tiers.configs.alter(1, "edit topic orders set:local.retention.bytes=-1");
        tiers.write(orders, 4);
        tiers.runRounds();
        bucket.objects().remove(tiers.namedKeys(orders).get(0));
        tiers.configs.alter(1, "edit topic orders set:local.retention.bytes=1");
        tiers.runRounds();
        assertThat(tiers.troubles(2)).contains("cannot drop its old local segments", "is missing");

        bucket.objects().clear();
        cluster.stop(1);
        cluster.awaitLeader(orders, 2);
        tiers.write(orders, 4);
        tiers.runRounds();

        assertThat(tiers.troubles(2)).contains("where it has uploaded before");
        assertThat(bucket.objects()).isEmpty();
        assertThat(tiers.log(2, orders).localStartOffset()).isZero();
    }

    @Test
    void damageIsMendedBeforeItIsUploaded() {
        bucket.decideBy(request -> MemoryBucket.Outcome.FAILS);
        tiers.write(orders, 4);
        Path folder = ((LocalLog) tiers.log(1, orders)).context().path();
        cluster.disk(1).rot(folder.resolve("00000000000000000000.log"), 68, 1);

        bucket.heal();
        tiers.awaitOffload(orders);

        assertThat(tiers.readAll(1, orders)).isEqualTo(tiers.written);
    }

    @Test
    void aLogThatChangesItsDirectoryKeepsItsRemotePart() {
        retry();
        tiers.written.add("once");
        tiers.write(orders, 7);
        tiers.awaitOffload(orders);
        String target = ((LocalLog) tiers.log(1, orders)).context().path().startsWith("/data") ? "/more" : "/data";

        assertThat(tiers.storage.move(1, orders, target)).isEqualTo(ErrorCode.NONE);
        cluster.runUntil(
                () -> ((LocalLog) tiers.log(1, orders)).context().path().startsWith(target));
        cluster.kill(1);
        cluster.simulation.runFor(20_000);
        cluster.start(1);
        cluster.awaitIsr(orders, 1, 2, 3);

        assertThat(tiers.readAll(1, orders)).isEqualTo(tiers.written);
        assertThat(tiers.log(1, orders).producers()).hasSize(1);
    }

    @Test
    void aNewTopicBeginsFromACopyOfAnotherOnesFolder() {
        cluster.stop(1);
        cluster.awaitLeader(orders, 2);
        cluster.start(1);
        retry();
        tiers.written.add("once");
        tiers.write(orders, 6);
        tiers.awaitOffload(orders);
        TopicPartition copy = tiers.create("copy", List.of(1, 2, 3), "rookery.remote.restore=true");
        tiers.runRounds();
        assertThat(tiers.client().listOffset(1, copy, -1).errorCode()).isEqualTo(ErrorCode.KAFKA_STORAGE_ERROR);

        PartitionFolder source = tiers.folder(orders);
        PartitionFolder target = tiers.folder(copy);
        tiers.namedKeys(orders)
                .forEach(key -> bucket.objects()
                        .put(
                                key.replace(source.prefix(), target.prefix()),
                                bucket.objects().get(key)));
        cluster.simulation.resultOf(new PublishedHeads(tiers.store(), target)
                .publish(tiers.head(orders).forRestore()));
        tiers.runRounds();
        tiers.written.remove(6);
        tiers.write(copy, 5);
        tiers.awaitOffload(copy);

        assertThat(tiers.readAll(3, copy)).isEqualTo(tiers.written);
        assertThat(TieredCluster.batchesOf(tiers.fetch(1, copy, 0)))
                .allMatch(batch -> batch.leaderEpoch() == 0 && batch.hasValidChecksum());
        assertThat(tiers.log(2, copy).producers()).isEmpty();
    }

    @Test
    void anUploadThatArrivesAfterItWasDeletedIsDeletedAgain() {
        tiers.runRounds();
        List<String> late = new ArrayList<>();
        bucket.decideBy(request -> request.operation() == MemoryBucket.Operation.PUT
                        && request.key().contains("/segments/")
                        && late.isEmpty()
                        && late.add(request.key())
                ? MemoryBucket.Outcome.FAILS
                : MemoryBucket.Outcome.WORKS);
        tiers.write(orders, 4);
        tiers.awaitOffload(orders);
        tiers.runRounds();

        bucket.objects().put(late.get(0), new byte[1]);
        cluster.simulation.runFor(16 * 60_000);

        tiers.assertNoLeftovers(orders);
    }

    private String retry() {
        ByteBuf batch = TestBatches.withHeaders(Codec.NONE, cluster.simulation.wallMillis(), "once")
                .producer(7, (short) 0, 0)
                .build();
        return tiers.client().produce(cluster.leader(orders), orders, SimulatedClient.ALL, batch);
    }
}
