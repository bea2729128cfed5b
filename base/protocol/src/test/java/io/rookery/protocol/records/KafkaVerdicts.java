package io.rookery.protocol.records;

import io.netty.buffer.ByteBuf;
import io.netty.buffer.ByteBufUtil;
import io.netty.buffer.Unpooled;
import java.io.IOException;
import java.io.InputStream;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Optional;
import org.apache.kafka.common.compress.Compression;
import org.apache.kafka.common.record.MemoryRecords;
import org.apache.kafka.common.record.Record;
import org.apache.kafka.common.utils.BufferSupplier;
import org.xerial.snappy.SnappyError;

/** What Kafka 3.9's own classes make of some bytes. */
final class KafkaVerdicts {
    private KafkaVerdicts() {}

    /** Whether a broker lets a producer send this header of format 2, whatever the records are. */
    static boolean hasProducersHeader(ByteBuf sent) {
        var batch = copyOf(sent).batches().iterator().next();
        return !batch.isControlBatch()
                && batch.countOrNull() > 0
                && batch.lastOffset() == batch.countOrNull() - 1
                && (!batch.hasProducerId() || batch.baseSequence() >= 0);
    }

    /** Each record's timestamp, key, value and headers; empty if a consumer would stop at the batch. */
    static Optional<List<String>> consumed(ByteBuf stored) {
        List<String> lines = new ArrayList<>();
        try {
            for (var batch : copyOf(stored).batches()) {
                batch.ensureValid();
                try (var records = batch.streamingIterator(BufferSupplier.NO_CACHING)) {
                    records.forEachRemaining(record -> {
                        record.ensureValid();
                        lines.add("%d %s=%s %s"
                                .formatted(
                                        record.timestamp(),
                                        hex(record.key()),
                                        hex(record.value()),
                                        Arrays.toString(record.headers())));
                    });
                }
            }
        } catch (RuntimeException | SnappyError | OutOfMemoryError undecodable) {
            return Optional.empty();
        }
        return Optional.of(lines);
    }

    /** Whether these old messages, or those in their wrapper, end in part of one. Kafka drops that in silence. */
    static boolean endInPartOfAMessage(ByteBuf sent) {
        MemoryRecords outer = copyOf(sent);
        if (outer.validBytes() < outer.sizeInBytes()) {
            return true;
        }
        var first = outer.batches().iterator().next();
        if (!first.isCompressed()) {
            return false;
        }
        try (InputStream content = Compression.of(first.compressionType())
                .build()
                .wrapForInput(((Record) first).value(), first.magic(), BufferSupplier.NO_CACHING)) {
            return endInPartOfAMessage(Unpooled.wrappedBuffer(content.readAllBytes()));
        } catch (IOException | RuntimeException | SnappyError damagedTail) {
            return true;
        }
    }

    private static MemoryRecords copyOf(ByteBuf bytes) {
        return MemoryRecords.readableRecords(ByteBuffer.wrap(ByteBufUtil.getBytes(bytes)));
    }

    private static String hex(ByteBuffer bytes) {
        return bytes == null ? null : ByteBufUtil.hexDump(Unpooled.wrappedBuffer(bytes));
    }
}
