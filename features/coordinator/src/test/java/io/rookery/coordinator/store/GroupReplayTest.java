package io.rookery.coordinator.store;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.netty.buffer.ByteBuf;
import io.netty.buffer.Unpooled;
import io.rookery.coordinator.FakeLog;
import io.rookery.coordinator.TestGroupTypes;
import io.rookery.coordinator.format.CommittedOffset;
import io.rookery.coordinator.format.RecordKey;
import io.rookery.coordinator.shard.CoordinatorLoader;
import io.rookery.protocol.MessageWriter;
import io.rookery.protocol.Records;
import io.rookery.protocol.records.BatchBuilder;
import io.rookery.protocol.records.Codec;
import io.rookery.protocol.records.Compression;
import io.rookery.runtime.Simulation;
import java.util.Map;
import java.util.TreeMap;
import java.util.zip.CRC32C;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class GroupReplayTest {
    private static final int ATTRIBUTES_AT = 21;
    private static final int TRANSACTIONAL = 0x10;
    private static final int CONTROL = 0x20;

    private final Simulation simulation = new Simulation(1);
    private final FakeLog log = new FakeLog();

    @ParameterizedTest
    @ValueSource(ints = {1, 150, 1 << 20})
    void theLastRecordOfEachKeyCountsWhateverTheChunkSize(int chunkBytes) {
        for (int offset = 0; offset < 30; offset++) {
            log.add(commit(offset % 3, offset).build());
        }
        log.add(batch().add(0, key(1), null).build());

        assertThat(load(chunkBytes)).containsExactly(Map.entry(0, 27L), Map.entry(2, 29L));
    }

    @ParameterizedTest
    @ValueSource(bytes = {0, 1})
    void messagesOfFormats0And1AreRead(byte magic) {
        log.addAs(magic, commit(0, 5).build());
        log.addAs(magic, commit(1, 6).build());
        log.add(commit(2, 7).build());
        log.addAs(magic, batch().add(0, key(1), null).build());

        assertThat(load(1)).containsExactly(Map.entry(0, 5L), Map.entry(2, 7L));
    }

    @Test
    void aKeyOfAnUnknownVersionIsSkipped() {
        log.add(commit(0, 5).add(0, Unpooled.copyShort(7), Unpooled.copyInt(1)).build());

        assertThat(load(1000)).containsExactly(Map.entry(0, 5L));
    }

    @Test
    void aTransactionsOffsetsCountOnceItCommits() {
        log.add(inTransaction(1, TRANSACTIONAL, commit(0, 10)));
        log.add(inTransaction(2, TRANSACTIONAL, commit(1, 20)));
        log.add(inTransaction(3, TRANSACTIONAL, commit(2, 30)));
        log.add(marker(1, true));
        log.add(marker(2, false));

        assertThat(load(1000)).containsExactly(Map.entry(0, 10L));
    }

    @Test
    void theLaterPositionWinsWhicheverTransactionEndsLast() {
        log.add(inTransaction(1, TRANSACTIONAL, commit(0, 10)));
        log.add(commit(0, 11).build());
        log.add(inTransaction(1, TRANSACTIONAL, commit(1, 20)));
        log.add(inTransaction(2, TRANSACTIONAL, commit(1, 21)));
        log.add(marker(2, true));
        log.add(marker(1, true));

        assertThat(load(1000)).containsExactly(Map.entry(0, 11L), Map.entry(1, 21L));
    }

    @Test
    void aRecordThatCannotBeReadFailsTheLoadAndIsNamed() {
        log.add(commit(0, 5).build());
        log.add(batch().add(0, null, Unpooled.copyInt(1)).build());

        assertThatThrownBy(() -> load(1000)).hasMessageContaining("at offset 1, a record has no key");
    }

    private Map<Integer, Long> load(int chunkBytes) {
        Map<Integer, Long> offsets = new TreeMap<>();
        simulation
                .resultOf(CoordinatorLoader.load(
                        log, chunkBytes, simulation.newScheduler().workers(), new GroupReplay(TestGroupTypes.ALL)))
                .groups()
                .get("g")
                .offsets()
                .forEach((topic, partition, offset) -> offsets.put(partition, offset.offset()));
        return offsets;
    }

    private static BatchBuilder batch() {
        return new BatchBuilder(Compression.of(Codec.NONE));
    }

    private static BatchBuilder commit(int partition, long offset) {
        ByteBuf value = Unpooled.buffer();
        new CommittedOffset(offset, -1, "", 0, -1).write(value);
        return batch().add(0, key(partition), value);
    }

    private static ByteBuf key(int partition) {
        ByteBuf key = Unpooled.buffer();
        new RecordKey.Offset("g", "t", partition).write(new MessageWriter(key, 0, false, Records::copyTo));
        return key;
    }

    private static ByteBuf marker(long producerId, boolean commit) {
        BatchBuilder marker = batch().add(0, Unpooled.copyShort(0, commit ? 1 : 0), Unpooled.copyShort(0, 0, 0));
        return inTransaction(producerId, TRANSACTIONAL | CONTROL, marker);
    }

    private static ByteBuf inTransaction(long producerId, int attributes, BatchBuilder builder) {
        ByteBuf batch = builder.producer(producerId, (short) 0, 0).build().setShort(ATTRIBUTES_AT, attributes);
        var checksum = new CRC32C();
        checksum.update(batch.nioBuffer(ATTRIBUTES_AT, batch.readableBytes() - ATTRIBUTES_AT));
        return batch.setInt(ATTRIBUTES_AT - Integer.BYTES, (int) checksum.getValue());
    }
}
