package io.rookery.healing;

import static org.assertj.core.api.Assertions.assertThat;

import io.rookery.api.metadata.InternalTopics;
import io.rookery.protocol.TopicPartition;
import io.rookery.protocol.Uuid;
import io.rookery.protocol.message.FindCoordinatorRequest;
import io.rookery.protocol.message.OffsetCommitRequest;
import io.rookery.protocol.message.OffsetFetchRequest;
import io.rookery.protocol.message.OffsetFetchResponse;
import io.rookery.protocol.records.Marker;
import io.rookery.protocol.records.TestBatches;
import io.rookery.simulator.SimulatedCluster;
import io.rookery.simulator.StoredBatch;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.TreeMap;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/** Bytes change in compacted logs, which each broker has cleaned at its own pace. */
class CompactedRepairTest {
    private static final int NEVER = Integer.MAX_VALUE;

    private SimulatedCluster cluster;
    private RottingCluster rotting;
    private TopicPartition state;
    private final Map<String, String> expected = new TreeMap<>();
    private final Map<Long, Integer> sequences = new HashMap<>();

    static LongStream seeds() {
        return LongStream.range(0, 60);
    }

    @ParameterizedTest(name = "seed {0}")
    @MethodSource("seeds")
    void noDeletedKeyOrAbortedRecordComesBackAndNoneIsLost(long seed) {
        var random = new Random(new Random(seed).nextLong());
        List<Integer> paces = List.of(500, 500, 7000, NEVER);
        start(seed, paces.get(random.nextInt(paces.size())), paces.get(random.nextInt(paces.size())));
        for (int round = 0; round < 4; round++) {
            for (int step = 0; step < 15; step++) {
                writeAtRandom(random, round + "." + step);
            }
            cluster.simulation.runFor(1000 + random.nextInt(6000));
            int victim = 1 + random.nextInt(2);
            List<StoredBatch> batches = rotting.batches(victim, state);
            rotting.rot(victim, batches.get(random.nextInt(batches.size())));

            rotting.scrub(victim);
            cluster.runUntil(() -> rotting.isWhole(victim, state));
            requireExpected();
            assertThat(rotting.scrub(victim).findings()).isEmpty();
        }
        cluster.simulation.runFor(30_000);
        requireExpected();
    }

    @Test
    void aValueWhoseTombstoneIsGoneHereIsNotFetchedBack() {
        start(1, 500, NEVER);
        write("deleted=1", "kept=1");
        write("between=1");
        write("deleted");
        fillAndClean();
        rotting.rot(1, state, 0);

        rotting.scrub(1);

        assertThat(rotting.committed(1, state)).contains("kept=1").doesNotContain("deleted=1", "deleted");
    }

    @Test
    void aTombstoneThatIsGoneThereTakesItsValueWithItHere() {
        start(1, NEVER, 500);
        write("deleted=1", "kept=1");
        IntStream.range(0, 20).forEach(number -> write("between-" + number + "=1"));
        write("deleted");
        fillAndClean();
        rotting.rot(1, state, 22);

        rotting.scrub(1);

        assertThat(rotting.committed(1, state)).doesNotContain("deleted=1", "deleted");
        requireExpected();
    }

    @Test
    void replicasThatEachNeedTheOthersDamagedPartMendEachOther() {
        start(1, 500, NEVER);
        write("replaced=1", "kept=1");
        write("deleted=1", "beside=1");
        IntStream.range(0, 20).forEach(number -> write("between-" + number + "=1"));
        write("deleted");
        write("replaced=2");
        fillAndClean();
        rotting.rot(1, state, 0);
        rotting.rot(2, state, 24);

        rotting.scrub(1);
        rotting.scrub(2);
        cluster.runUntil(() -> rotting.isWhole(1, state) && rotting.isWhole(2, state));

        requireExpected();
    }

    @Test
    void aValueIsNotFetchedBackWhileTheOnlyCopyOfItsTombstoneIsDamaged() {
        start(1, 500, NEVER);
        write("deleted=1", "kept=1");
        IntStream.range(0, 20).forEach(number -> write("between-" + number + "=1"));
        write("deleted");
        fillAndClean();
        rotting.rot(1, state, 0);
        rotting.rot(2, state, 22);

        rotting.scrub(1);
        cluster.simulation.runFor(60_000);
        assertThat(rotting.damage(1)).containsExactly("0-2 waiting");

        // The same bit again, so it reads as it was written.
        rotting.rot(2, state, 22);
        cluster.simulation.runFor(600_000);
        requireExpected();
    }

    @Test
    void damageThatWasOnlyMisreadEndsWithoutACopy() {
        start(1, 500, 500);
        write("key=1");
        write("key=2");
        fillAndClean();
        cluster.stop(2);
        StoredBatch afterGap = rotting.batches(1, state).get(0);
        rotting.rot(1, afterGap);
        rotting.scrub(1);
        assertThat(rotting.damage(1)).singleElement().asString().endsWith("waiting");

        // The same bit again, so it reads as it was written.
        rotting.rot(1, afterGap);
        cluster.simulation.runFor(120_000);

        assertThat(rotting.isWhole(1, state)).isTrue();
        assertThat(rotting.committed(1, state)).contains("key=2");
    }

    @Test
    void theCleanerReportsDamageAndGoesOnOnceItIsMended() {
        start(1, 5000, NEVER);
        write("key=1");
        write("key=2");
        rotting.rot(1, state, 1);

        fillAndClean();

        assertThat(rotting.committed(1, state)).contains("key=2").doesNotContain("key=1");
    }

    @Test
    void aCoordinatorLoadsItsOffsetsOnceTheyAreMended() {
        cluster = new SimulatedCluster(1)
                .with("offsets.topic.num.partitions", 1)
                .with("offsets.topic.replication.factor", 2)
                .start(1, 2);
        rotting = new RottingCluster(cluster);
        var offsets = new TopicPartition(InternalTopics.OFFSETS, 0);
        cluster.newClient().create("orders", List.of(1, 2));
        cluster.newClient()
                .call(1, FindCoordinatorRequest.builder().key("group").build(), 0);
        cluster.settle();
        var committed =
                OffsetCommitRequest.Partition.builder().committedOffset(42).build();
        cluster.newClient()
                .call(
                        cluster.leader(offsets),
                        OffsetCommitRequest.builder()
                                .groupId("group")
                                .topics(List.of(new OffsetCommitRequest.Topic("orders", Uuid.ZERO, List.of(committed))))
                                .build(),
                        8);
        cluster.simulation.runFor(120_000);
        int first = cluster.leader(offsets);
        rotting.rot(3 - first, offsets, 0);

        cluster.stop(first);
        cluster.start(first).simulation.runFor(5000);

        OffsetFetchResponse fetched = cluster.newClient()
                .call(
                        cluster.leader(offsets),
                        OffsetFetchRequest.builder()
                                .groupId("group")
                                .topics(null)
                                .build(),
                        7);
        assertThat(fetched.topics().get(0).partitions().get(0).committedOffset())
                .isEqualTo(42);
        assertThat(rotting.isWhole(3 - first, offsets)).isTrue();
    }

    private void start(long seed, int backoffOfFirst, int backoffOfSecond) {
        cluster = new SimulatedCluster(seed)
                .with("log.segment.bytes", 1024)
                .with("log.index.interval.bytes", 200)
                .with("log.cleaner.io.buffer.size", 8192)
                .with(1, "log.cleaner.backoff.ms", backoffOfFirst)
                .with(2, "log.cleaner.backoff.ms", backoffOfSecond)
                .start(1, 2);
        rotting = new RottingCluster(cluster);
        state = cluster.newClient()
                .create(
                        "state",
                        List.of(1, 2),
                        "cleanup.policy=compact",
                        "delete.retention.ms=1500",
                        "min.cleanable.dirty.ratio=0.01");
        cluster.awaitLeader(state, 1);
    }

    private void fillAndClean() {
        IntStream.range(0, 20).forEach(number -> write("filler=" + number));
        cluster.simulation.runFor(20_000);
    }

    private void writeAtRandom(Random random, String value) {
        String[] entries = IntStream.rangeClosed(0, random.nextInt(3))
                .mapToObj(index -> "key-" + random.nextInt(25) + (random.nextInt(3) == 0 ? "" : "=" + value))
                .toArray(String[]::new);
        if (random.nextInt(3) > 0) {
            write(entries);
            return;
        }
        long producer = 1 + random.nextInt(3);
        boolean commits = random.nextBoolean();
        for (String entry : entries) {
            rotting.append(
                    state,
                    TestBatches.transactional(producer, 0, sequences.merge(producer, 1, Integer::sum) - 1, entry));
        }
        rotting.append(state, new Marker(producer, (short) 0, 0, commits).toBatch(cluster.simulation.wallMillis()));
        if (commits) {
            apply(List.of(entries), expected);
        }
    }

    private void write(String... entries) {
        rotting.append(state, TestBatches.keyed(cluster.simulation.wallMillis(), entries));
        apply(List.of(entries), expected);
    }

    private void requireExpected() {
        for (int broker = 1; broker <= 2; broker++) {
            Map<String, String> found = new TreeMap<>();
            apply(rotting.committed(broker, state), found);
            assertThat(found).as("the keys on broker %d", broker).isEqualTo(expected);
        }
    }

    private static void apply(List<String> entries, Map<String, String> to) {
        entries.stream()
                .map(entry -> entry.split("=", 2))
                .forEach(parts -> to.compute(parts[0], (key, old) -> parts.length == 2 ? parts[1] : null));
    }
}
