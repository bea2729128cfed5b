package io.rookery.coordinator.progress;

import static io.rookery.coordinator.progress.ProgressOperation.LIST;
import static io.rookery.coordinator.progress.ProgressOperation.OPEN;
import static io.rookery.coordinator.progress.ProgressOperation.PUT_IF_EMPTY;
import static io.rookery.coordinator.progress.ProgressOperation.READ;
import static io.rookery.coordinator.progress.ProgressOperation.REPLACE;
import static io.rookery.coordinator.progress.ProgressOperation.WRITE;
import static io.rookery.protocol.ErrorCode.FENCED_STATE_EPOCH;
import static io.rookery.protocol.ErrorCode.NONE;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.netty.buffer.ByteBuf;
import io.netty.buffer.ByteBufUtil;
import io.netty.buffer.Unpooled;
import io.rookery.api.progress.ProgressKey;
import io.rookery.api.progress.ProgressOwner;
import io.rookery.api.progress.ProgressStore;
import io.rookery.coordinator.FakeLog;
import io.rookery.protocol.Bytes;
import io.rookery.protocol.ErrorCode;
import io.rookery.protocol.Uuid;
import io.rookery.protocol.message.AccessProgressRequest.Call;
import io.rookery.protocol.message.AccessProgressResponse.Answer;
import io.rookery.protocol.records.BatchBuilder;
import io.rookery.protocol.records.Codec;
import io.rookery.protocol.records.Compression;
import io.rookery.protocol.records.RecordBatch;
import io.rookery.protocol.records.RecordCursor;
import io.rookery.runtime.Environment;
import io.rookery.runtime.Simulation;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.Set;
import java.util.TreeMap;
import java.util.concurrent.CompletableFuture;
import java.util.function.BiPredicate;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

/** One partition of the store on a log in memory. Calls are given as they arrive, late copies included. */
class ProgressShardTest {
    private static final ProgressOwner OWNER = new ProgressOwner("k", "g");
    private static final ProgressKey KEY = OWNER.key(new Uuid(1, 2), 3);

    private final Simulation simulation = new Simulation(1);
    private final Set<Uuid> deletedTopics = new HashSet<>();
    private FakeLog log = new FakeLog();
    private long maxBytes = Long.MAX_VALUE;
    private ProgressCoordinator coordinator = lead();

    @Test
    void aRepeatedWriteIsAppliedOnceAlsoByTheNextLeader() {
        ask(open(5, 11, 0));
        Call first = write(11, 1, Map.of(1L, "a"));
        ask(first);
        ask(write(11, 2, Map.of(2L, "b"), 1L));

        assertThat(ask(first).errorCode()).isEqualTo(NONE);
        failOver();
        assertThat(ask(first).errorCode()).isEqualTo(NONE);

        assertThat(read()).isEqualTo(Map.of(2L, "b"));
    }

    @Test
    void aWriteAfterOneThatTheStoreHasLostEndsTheLease() {
        ask(open(5, 11, 0));

        assertThat(ask(write(11, 2, Map.of(1L, "a"))).errorCode()).isEqualTo(FENCED_STATE_EPOCH);
        assertThat(read()).isEmpty();
    }

    @Test
    void aLateCopyOfAnOpenDoesNotTakeTheKeyBackInTheSameEpoch() {
        Call earlier = open(5, 11, 0);
        ask(earlier);
        assertThat(ask(open(5, 12, 0)).currentId()).isEqualTo(11);
        ask(open(5, 12, 11));
        failOver();

        assertThat(ask(earlier).errorCode()).isEqualTo(ProgressMessages.CONFLICT);

        assertThat(ask(write(11, 1, Map.of(1L, "late"))).errorCode()).isEqualTo(FENCED_STATE_EPOCH);
        assertThat(ask(write(12, 1, Map.of(1L, "a"))).errorCode()).isEqualTo(NONE);
    }

    @Test
    void aDeletedKeyKeepsItsFenceForAWhileAndThenLeavesNothing() {
        Call opening = open(5, 11, 0);
        ask(opening);
        ask(write(11, 1, Map.of(1L, "a", 2L, "b")));
        assertThat(ask(change(REPLACE, 21, 0, Map.of())).fencedBrokerId()).isEqualTo(7);
        failOver();

        assertThat(ask(opening).errorCode()).isEqualTo(ProgressMessages.CONFLICT);
        assertThat(ask(open(4, 12, 21)).errorCode()).isEqualTo(ErrorCode.FENCED_LEADER_EPOCH);
        assertThat(ask(LIST.on(OWNER).build()).keys()).isEmpty();

        simulation.runFor(ProgressShard.FENCE_MILLIS + 60_000);
        assertThat(coordinator.heapBytes()).isZero();
        assertThat(compacted().entrySet())
                .filteredOn(record -> record.getValue() != null)
                .extracting(Map.Entry::getKey)
                .as("only the barrier")
                .containsExactly("0002");
    }

    @Test
    void aKeyThatIsOpenedAfterItsDeletionDoesNotExpire() {
        ask(change(REPLACE, 21, 0, Map.of()));
        ask(open(5, 11, 0));

        simulation.runFor(2 * ProgressShard.FENCE_MILLIS);

        assertThat(ask(write(11, 1, Map.of(1L, "a"))).errorCode()).isEqualTo(NONE);
    }

    @Test
    void aLateCopyOfAChangeUndoesNoWrite() {
        Call first = change(REPLACE, 21, 0, Map.of(1L, "first"));
        ask(first);
        ask(open(5, 11, 0));
        ask(write(11, 1, Map.of(1L, "kept")));
        failOver();

        assertThat(ask(first).errorCode()).isEqualTo(NONE);
        assertThat(read()).isEqualTo(Map.of(1L, "kept"));

        Call pin = change(PUT_IF_EMPTY, 22, 21, Map.of(9L, "pin"));
        assertThat(texts(ask(pin))).isEqualTo(Map.of(1L, "kept"));
        assertThat(ask(write(11, 2, Map.of(), 1L)).errorCode()).isEqualTo(NONE);
        ask(pin);
        assertThat(ask(first).errorCode()).isEqualTo(ProgressMessages.CONFLICT);
        assertThat(read()).isEmpty();
    }

    @Test
    void nothingIsAnsweredFromATailThatIsNotReplicated() {
        ask(open(5, 11, 0));
        log.hold();
        List<CompletableFuture<Answer>> answers = Stream.of(
                        write(11, 1, Map.of(1L, "a")),
                        write(11, 1, Map.of(1L, "a")),
                        READ.on(KEY).build(),
                        open(6, 12, 0),
                        open(5, 13, 0))
                .map(this::start)
                .toList();
        simulation.runFor(1000);
        assertThat(answers).noneMatch(CompletableFuture::isDone);

        coordinator.roles().resigned(0, 1);

        assertThat(answers).allMatch(answer -> answer.getNow(Answer.DEFAULT).errorCode() == ErrorCode.NOT_COORDINATOR);
        assertThat(coordinator.heapBytes()).isZero();
    }

    @Test
    void aBatchThatFailsIsRepeatedAndNoneOvertakesIt() {
        ask(open(5, 11, 0));
        log.hold();
        CompletableFuture<Answer> inDoubt = start(write(11, 1, Map.of(1L, "a")));
        CompletableFuture<Answer> behind = start(open(6, 12, 0));
        log.refuseWith(ErrorCode.NOT_ENOUGH_REPLICAS);
        log.timeOut();
        simulation.runFor(1000);
        assertThat(inDoubt).isNotDone();
        assertThat(ask(READ.on(KEY).build()).errorCode()).isEqualTo(ErrorCode.COORDINATOR_NOT_AVAILABLE);

        log.refuseWith(null);

        assertThat(simulation.resultOf(inDoubt).errorCode()).isEqualTo(NONE);
        assertThat(texts(simulation.resultOf(behind))).isEqualTo(Map.of(1L, "a"));
        failOver();
        assertThat(ask(write(12, 1, Map.of(2L, "b"))).errorCode()).isEqualTo(NONE);
        assertThat(read()).isEqualTo(Map.of(1L, "a", 2L, "b"));
    }

    @Test
    void aCallThatWaitsForALoadIsRefusedIfTheLeadershipGoes() {
        CompletableFuture<Answer> waiting = start(READ.on(KEY).build());
        assertThat(waiting).isNotDone();

        coordinator.roles().resigned(0, 1);

        assertThat(simulation.resultOf(waiting).errorCode()).isEqualTo(ErrorCode.NOT_COORDINATOR);
    }

    @Test
    void idsThatComeAndGoLeaveNoTombstonesAndAWriteStoresOnlyWhatChanged() {
        ask(open(5, 11, 0));
        for (long id = 1; id <= 2000; id++) {
            ask(write(11, id, Map.of(id, "x"), id - 100));
        }

        assertThat(compacted()).hasSize(101).doesNotContainValue(null);
        assertThat(RecordBatch.first(log.batches().get(2000)).count()).isEqualTo(2);
    }

    @Test
    void entriesAreRightAfterAnyEditsEvenOnAReplicaThatMissedEveryTombstone() {
        var random = new Random(3);
        Map<Long, String> expected = new TreeMap<>();
        ask(open(5, 11, 0));
        for (int sequence = 1; sequence <= 400; sequence++) {
            Map<Long, String> puts = new HashMap<>();
            String value = "v" + sequence;
            random.longs(random.nextInt(sequence % 100 < 50 ? 6 : 2), -20, 20).forEach(id -> puts.put(id, value));
            Long[] deletes = random.longs(random.nextInt(8), -20, 20).boxed().toArray(Long[]::new);
            ask(write(11, sequence, puts, deletes));
            expected.keySet().removeAll(List.of(deletes));
            expected.putAll(puts);
            if (sequence % 10 == 0) {
                long heapBytes = coordinator.heapBytes();
                failOverToCopy((key, stored) -> stored != null);
                assertThat(read()).isEqualTo(expected);
                assertThat(coordinator.heapBytes()).isEqualTo(heapBytes);
                assertThat(compacted().values().stream().filter(stored -> stored != null))
                        .as("the entries, the head and the barrier")
                        .hasSize(expected.size() + 2);
            }
        }
    }

    @Test
    void aKeyThatLacksASlotKeepsTheRestAndLosesItsLease() {
        ask(open(5, 11, 0));
        for (long id = 1; id <= 3; id++) {
            ask(write(11, id, Map.of(id, "v" + id)));
        }

        failOverToCopy((key, value) -> !(key.startsWith("0001") && key.endsWith("00000000")));

        assertThat(ask(write(11, 4, Map.of())).errorCode()).isEqualTo(FENCED_STATE_EPOCH);
        ask(open(6, 12, 0));
        failOver();
        assertThat(ask(write(12, 1, Map.of())).errorCode()).isEqualTo(NONE);
        assertThat(read()).isEqualTo(Map.of(2L, "v2", 3L, "v3"));
    }

    @Test
    void atTheLimitOnlyGrowthIsRefused() {
        ask(open(5, 11, 0));
        ask(write(11, 1, Map.of(1L, "aa", 2L, "bb", 3L, "cc")));
        maxBytes = 1;
        failOver();
        ProgressKey other = OWNER.key(KEY.topicId(), 4);

        assertThat(ask(write(11, 2, Map.of(4L, "d"))).errorMessage()).contains("rookery.max.progress.bytes");
        assertThat(ask(OPEN.on(other).id(31).build()).errorCode()).isEqualTo(ErrorCode.POLICY_VIOLATION);
        assertThat(ask(REPLACE.on(other).id(32).build()).errorCode()).isEqualTo(NONE);
        assertThat(ask(open(6, 12, 0)).errorCode()).isEqualTo(NONE);
        assertThat(ask(write(12, 1, Map.of(4L, "dd"), 1L)).errorCode()).isEqualTo(NONE);
        assertThat(ask(write(12, 2, Map.of(2L, "b"), 3L)).errorCode()).isEqualTo(NONE);
        assertThat(read()).isEqualTo(Map.of(2L, "b", 4L, "dd"));
    }

    @Test
    void aKeyCannotOutgrowItsLimitInSteps() {
        String half = "x".repeat(ProgressStore.MAX_KEY_BYTES / 2 - ProgressStore.ENTRY_OVERHEAD_BYTES);
        ask(open(5, 11, 0));
        ask(write(11, 1, Map.of(1L, half)));

        assertThat(ask(write(11, 2, Map.of(2L, half))).errorCode()).isEqualTo(NONE);
        assertThat(ask(write(11, 3, Map.of(3L, ""))).errorCode()).isEqualTo(ErrorCode.MESSAGE_TOO_LARGE);
    }

    @Test
    void theNextLeaderDropsTheKeysOfATopicThatWasDeletedMeanwhile() {
        ask(change(REPLACE, 21, 0, Map.of(1L, "a")));
        deletedTopics.add(KEY.topicId());

        failOver();

        assertThat(read()).isEmpty();
        assertThat(ask(open(5, 11, 0)).errorCode()).isEqualTo(ErrorCode.UNKNOWN_TOPIC_ID);
        assertThat(coordinator.heapBytes()).isZero();
    }

    @Test
    void theStoredFormatIsReadAndWrittenAsDocumented() {
        String head = "0000" + "00016b" + "000167" + "00000000000000010000000000000002" + "00000003";
        String slots = "00000000000000080000000000000009";
        String fence = "00000005" + "000000000000000b" + "00000007" + "%016x" + "0000000000000015" + "00";
        append("0001" + slots + "00000000", "0000" + "0000000000000004" + "0261" + "00");
        append(head, "0000" + slots + "00000001" + fence.formatted(6));
        append("0063ff", "ffff");
        failOver();
        assertThat(read()).isEqualTo(Map.of(4L, "a"));

        ask(write(11, 7, Map.of(5L, "b")));

        assertThat(compacted())
                .containsEntry(head, "0000" + slots + "00000002" + fence.formatted(7))
                .containsEntry("0001" + slots + "00000001", "0000" + "0000000000000005" + "0262" + "00")
                .containsEntry("0002", "000000");
    }

    @Test
    void aPartitionWithAValueOfALaterVersionIsNotServed() {
        append("0001" + "00".repeat(20), "0001");
        failOver();

        assertThat(ask(READ.on(KEY).build()).errorCode()).isEqualTo(ErrorCode.COORDINATOR_NOT_AVAILABLE);
    }

    private ProgressCoordinator lead() {
        var environment = new Environment(simulation, simulation.newScheduler(), simulation.random());
        var next = new ProgressCoordinator(partition -> log, maxBytes, deletedTopics::contains, environment);
        next.countPartitions(1);
        next.roles().elected(0, 0);
        return next;
    }

    private void failOver() {
        coordinator.close();
        coordinator = lead();
    }

    /** The next leader has only the records that pass, which are shown to the filter in hex. */
    private void failOverToCopy(BiPredicate<String, String> keeps) {
        List<String[]> records = records();
        log = new FakeLog();
        records.stream().filter(each -> keeps.test(each[0], each[1])).forEach(each -> append(each[0], each[1]));
        failOver();
    }

    private Map<String, String> compacted() {
        Map<String, String> latest = new LinkedHashMap<>();
        records().forEach(record -> latest.put(record[0], record[1]));
        return latest;
    }

    private List<String[]> records() {
        List<String[]> records = new ArrayList<>();
        for (ByteBuf batch : log.batches()) {
            try (RecordCursor cursor = RecordCursor.open(RecordBatch.first(batch))) {
                while (cursor.next()) {
                    ByteBuf value = cursor.value();
                    records.add(new String[] {
                        ByteBufUtil.hexDump(cursor.key()), value == null ? null : ByteBufUtil.hexDump(value)
                    });
                }
            }
        }
        return records;
    }

    private void append(String key, String value) {
        log.add(new BatchBuilder(Compression.of(Codec.NONE))
                .add(0, fromHex(key), value == null ? null : fromHex(value))
                .build());
    }

    private static ByteBuf fromHex(String hex) {
        return Unpooled.wrappedBuffer(ByteBufUtil.decodeHexDump(hex));
    }

    private CompletableFuture<Answer> start(Call call) {
        return coordinator.serve(call).toCompletableFuture();
    }

    private Answer ask(Call call) {
        return simulation.resultOf(start(call));
    }

    private Map<Long, String> read() {
        Answer answer = ask(READ.on(KEY).build());
        assertThat(answer.errorCode()).isEqualTo(NONE);
        return texts(answer);
    }

    private static Map<Long, String> texts(Answer answer) {
        Map<Long, String> texts = new TreeMap<>();
        answer.entries()
                .forEach(entry -> texts.put(entry.id(), new String(entry.value().toArray(), UTF_8)));
        return texts;
    }

    private static Call open(int epoch, long id, long expectedId) {
        return OPEN.on(KEY)
                .leaderEpoch(epoch)
                .brokerId(7)
                .id(id)
                .expectedId(expectedId)
                .build();
    }

    private static Call write(long lease, long sequence, Map<Long, String> puts, Long... deletes) {
        return edit(puts, deletes).addTo(WRITE.on(KEY).id(lease).sequence(sequence));
    }

    private static Call change(ProgressOperation operation, long id, long expectedId, Map<Long, String> entries) {
        return edit(entries).addTo(operation.on(KEY).id(id).expectedId(expectedId));
    }

    private static ProgressEdit edit(Map<Long, String> puts, Long... deletes) {
        Map<Long, Bytes> values = new TreeMap<>();
        puts.forEach((id, text) -> values.put(id, Bytes.wrap(text.getBytes(UTF_8))));
        return ProgressEdit.of(values, List.of(deletes));
    }
}
