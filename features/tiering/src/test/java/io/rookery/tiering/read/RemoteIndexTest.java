package io.rookery.tiering.read;

import static java.util.concurrent.CompletableFuture.completedFuture;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.netty.buffer.ByteBuf;
import io.netty.buffer.ByteBufUtil;
import io.netty.buffer.Unpooled;
import io.rookery.log.EpochStart;
import io.rookery.log.LogPrefix;
import io.rookery.log.segment.AbortedTransaction;
import io.rookery.protocol.Bytes;
import io.rookery.protocol.Uuid;
import io.rookery.protocol.records.RecordBatch;
import io.rookery.protocol.records.TestBatches;
import io.rookery.runtime.Environment;
import io.rookery.runtime.Simulation;
import io.rookery.tiering.layout.ManifestNode;
import io.rookery.tiering.layout.RemoteIndex;
import io.rookery.tiering.layout.SegmentIndexer;
import io.rookery.tiering.store.MemoryBucket;
import io.rookery.tiering.store.ObjectContent;
import java.nio.ByteBuffer;
import java.util.List;
import java.util.Optional;
import java.util.Random;
import org.junit.jupiter.api.Test;

class RemoteIndexTest {
    private static final int BATCHES = 200;
    private static final LogPrefix PREFIX =
            new LogPrefix(BATCHES, List.of(new EpochStart(3, 0)), Bytes.wrap(new byte[] {1, 2}));
    private static final AbortedTransaction ABORT = new AbortedTransaction(7, 20, 300, 301);

    private final Simulation simulation = new Simulation(1);
    private final MemoryBucket bucket = new MemoryBucket(simulation);
    private final RemoteSegmentReader reader = new CachingSegmentReader(
            bucket.connect("test", simulation.newScheduler()),
            1 << 20,
            new Environment(simulation, simulation.newScheduler(), new Random(1)));
    private final ManifestNode segment = store();
    private final RemoteIndex index = simulation.resultOf(reader.index("key", segment));

    @Test
    void everyOffsetIsFoundInASpanOfWholeBatches() {
        for (long offset = 0; offset < BATCHES; offset++) {
            assertThat(read(offset, 1))
                    .extracting(RecordBatch::baseOffset)
                    .contains(offset)
                    .hasSizeLessThan(40);
        }
        assertThat(read(0, Integer.MAX_VALUE)).hasSize(BATCHES).allMatch(RecordBatch::hasValidChecksum);
    }

    @Test
    void theIndexKnowsTimesAbortsEpochsAndProducers() {
        assertThat(index.prefix()).isEqualTo(PREFIX);
        assertThat(index.abortsIn(0, 20)).isEmpty();
        assertThat(index.abortsIn(150, 160)).containsExactly(ABORT);
        assertThat(read(index.firstOffsetReaching(1150, 0).orElseThrow(), 1))
                .extracting(RecordBatch::maxTimestamp)
                .contains(1150L);
        assertThat(index.firstOffsetReaching(0, 77)).hasValue(77);
        assertThat(index.firstOffsetReaching(1200, 0)).isEmpty();
        assertThat(segment.maxTimestamp()).isEqualTo(1199);
        assertThat(segment.ageTimestamp())
                .as("without the timestamps that lie too far ahead")
                .isEqualTo(1190);
    }

    @Test
    void aChangedByteFailsOnlyTheReadsOfItsBlock() {
        bucket.objects().get("key")[5]++;

        assertThatThrownBy(() -> read(0, 1)).hasMessageContaining("key is damaged");
        assertThat(read(BATCHES - 1, 1)).isNotEmpty();
    }

    private List<RecordBatch> read(long offset, int maxBytes) {
        RemoteIndex.Span span = index.spanFrom(offset, maxBytes);
        ByteBuffer bytes = ByteBuffer.allocate(span.to() - span.from());
        simulation.resultOf(reader.read("key", index, span.from(), bytes, () -> completedFuture(Optional.empty())));
        return RecordBatch.allIn(Unpooled.wrappedBuffer(bytes));
    }

    private ManifestNode store() {
        var random = new Random(1);
        var indexer = new SegmentIndexer(0, 1100, 1190);
        ByteBuf object = Unpooled.buffer();
        for (int offset = 0; offset < BATCHES; offset++) {
            ByteBuf batch =
                    TestBatches.at(1000 + offset, "x".repeat(offset == 50 ? 300_000 : 2000 + random.nextInt(8000)));
            RecordBatch.first(batch).place(offset, 3);
            indexer.add(batch, List.of(ABORT));
            object.writeBytes(batch);
        }
        SegmentIndexer.Indexed indexed = indexer.finish(PREFIX, 3, new Uuid(1, 2));
        byte[] bytes = ByteBufUtil.getBytes(object.writeBytes(indexed.index().toArray()));
        assertThat(indexed.crc32c()).isEqualTo(ObjectContent.of(bytes).crc32c());
        bucket.objects().put("key", bytes);
        return indexed.node();
    }
}
