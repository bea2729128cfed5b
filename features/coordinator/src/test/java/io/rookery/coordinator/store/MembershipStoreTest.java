package io.rookery.coordinator.store;

import static org.assertj.core.api.Assertions.assertThat;

import io.rookery.coordinator.FakeLog;
import io.rookery.coordinator.Mailbox;
import io.rookery.coordinator.TestGroupTypes;
import io.rookery.coordinator.format.GroupEpoch;
import io.rookery.coordinator.format.GroupRecord;
import io.rookery.coordinator.format.RecordKey;
import io.rookery.coordinator.format.RecordValue;
import io.rookery.coordinator.shard.CoordinatorLoader;
import io.rookery.coordinator.shard.CoordinatorWriter;
import io.rookery.protocol.records.Codec;
import io.rookery.protocol.records.Compression;
import io.rookery.runtime.Simulation;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;

class MembershipStoreTest {
    private final Simulation simulation = new Simulation(1);
    private final FakeLog log = new FakeLog();
    private final MembershipStore store = new MembershipStore(
            new CoordinatorWriter(log, 0, Compression.of(Codec.NONE), simulation, new Mailbox(Runnable::run)),
            Map.of());

    @Test
    void amendmentsThatWaitAreMergedAndLeaveTheOtherRecordsAlone() {
        log.hold();
        store.save(Map.of(key("a"), value(1), key("b"), value(1), key("c"), value(1)), outcome -> {});
        amend(new GroupRecord(key("a"), value(2)));
        amend(GroupRecord.tombstone(key("b")));
        amend(new GroupRecord(key("a"), value(3)));
        log.replicate();

        assertStored(Map.of(key("a"), value(3), key("c"), value(1)));
        assertThat(log.endOffset()).isEqualTo(5);
    }

    @Test
    void anAmendmentUndoesOneThatFailedButReachedTheLog() {
        amend(new GroupRecord(key("a"), value(1)));
        log.hold();
        amend(GroupRecord.tombstone(key("a")), new GroupRecord(key("b"), value(1)));
        log.timeOut();

        amend(new GroupRecord(key("c"), value(1)));

        assertStored(Map.of(key("a"), value(1), key("c"), value(1)));
    }

    private void amend(GroupRecord... records) {
        store.amend(List.of(records), outcome -> {});
    }

    private void assertStored(Map<RecordKey, RecordValue> expected) {
        Map<RecordKey, RecordValue> loaded = new HashMap<>();
        simulation
                .resultOf(CoordinatorLoader.load(
                        log, 1000, simulation.newScheduler().workers(), new GroupReplay(TestGroupTypes.ALL)))
                .groups()
                .values()
                .forEach(group -> loaded.putAll(group.membership()));
        assertThat(loaded).isEqualTo(expected).isEqualTo(store.durable());
    }

    private static RecordKey key(String name) {
        return new RecordKey.ConsumerGroupMetadata(name);
    }

    private static RecordValue value(int number) {
        return new GroupEpoch(number, 0);
    }
}
