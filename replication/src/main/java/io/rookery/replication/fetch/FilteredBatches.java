package io.rookery.replication.fetch;

import io.netty.buffer.ByteBuf;
import io.netty.buffer.Unpooled;
import io.rookery.protocol.records.BatchBuilder;
import io.rookery.protocol.records.Codec;
import io.rookery.protocol.records.Compression;
import io.rookery.protocol.records.Marker;
import io.rookery.protocol.records.RecordBatch;
import io.rookery.protocol.records.RecordCursor;
import io.rookery.replication.read.ReadBatch;
import io.rookery.replication.read.ReplicaRead;
import java.util.List;

/**
 * Encodes a read that has lost its expired records, so that every consumer moves on to where the read ended.
 *
 * <p>Compaction would leave a batch without records there. But an answer with only that makes KafkaJS ask for it for
 * ever, and kafka-python 2.0 fail. So the last offset becomes a marker of no producer, which clients pass over. Only
 * kafka-python 2.0 would hand that to its caller; it asks in version 4, which therefore gets the empty batch.
 */
final class FilteredBatches {
    private static final int FIRST_VERSION_WITH_MARKER = 5;
    private static final Marker NO_TRANSACTION = new Marker(RecordBatch.NO_PRODUCER_ID, (short) -1, -1, true);

    private FilteredBatches() {}

    /** Whether an answer without a live record can move a consumer to this offset. In formats 0 and 1 none can. */
    static boolean canSkipTo(long nextOffset, int version) {
        // kafka-python takes a batch that ends at offset 0 for no batch.
        return version >= FIRST_VERSION_WITH_MARKER
                || (version >= FetchParams.FIRST_VERSION_WITH_BATCHES && nextOffset > 1);
    }

    /**
     * Aborted batches go too, so the answer needs no list of them: KafkaJS mixes up the listed transactions once their
     * first records are missing.
     */
    static ByteBuf encode(ReplicaRead stored, ReplicaRead filtered, long askedOffset, int version) {
        List<RecordBatch> kept = filtered.batches().stream()
                .filter(read -> read.kind() != ReadBatch.Kind.ABORTED)
                .map(ReadBatch::batch)
                .toList();
        RecordBatch last = stored.batches().get(stored.batches().size() - 1).batch();
        ByteBuf answer =
                Unpooled.buffer(kept.stream().mapToInt(RecordBatch::sizeInBytes).sum() + 2 * RecordBatch.HEADER_BYTES);
        kept.forEach(batch -> answer.writeBytes(batch.bytes()));
        if (!kept.isEmpty() && kept.get(kept.size() - 1).lastOffset() == last.lastOffset()) {
            return answer;
        }
        if (version >= FIRST_VERSION_WITH_MARKER) {
            write(NO_TRANSACTION.toBatch(last.maxTimestamp()), last.lastOffset(), last, answer);
        } else if (version >= FetchParams.FIRST_VERSION_WITH_BATCHES) {
            if (kept.isEmpty()) {
                writePadding(stored, askedOffset - 1, answer);
            }
            write(BatchBuilder.withoutRecords(1), last.lastOffset(), last, answer);
        }
        return answer;
    }

    /**
     * kafka-python 2.0 needs one record, and deserializes it before it looks at the offset. So an expired one of the
     * topic's own goes below the offset that was asked for, where every client discards it.
     */
    private static void writePadding(ReplicaRead stored, long offset, ByteBuf answer) {
        for (ReadBatch read : stored.batches()) {
            try (var records = RecordCursor.open(read.batch())) {
                if (read.isVisible() && records.next()) {
                    ByteBuf padding = new BatchBuilder(Compression.of(
                                    Codec.of(read.batch().codecId()).orElseThrow()))
                            .add(records.timestamp(), records.key(), records.value())
                            .build();
                    write(padding, offset, read.batch(), answer);
                    return;
                }
            }
        }
    }

    private static void write(ByteBuf batch, long offset, RecordBatch inEpochOf, ByteBuf answer) {
        RecordBatch.first(batch).place(offset, inEpochOf.leaderEpoch());
        answer.writeBytes(batch);
    }
}
