package io.rookery.simulator;

import io.netty.buffer.ByteBuf;
import io.netty.buffer.Unpooled;
import io.rookery.protocol.records.RecordBatch;
import io.rookery.runtime.Disk;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;

/** A batch as it lies in a segment file. */
public record StoredBatch(Path file, int position, RecordBatch batch) {
    /** Those of a partition's live segments, in order. The walk of a file ends at bytes that are no batch. */
    public static List<StoredBatch> allIn(Disk disk, Path log) {
        List<StoredBatch> found = new ArrayList<>();
        segmentsIn(disk, log).forEach((file, bytes) -> {
            var batch = RecordBatch.first(bytes);
            while (batch.hasHeader()
                    && batch.isPlausible()
                    && batch.sizeInBytes() <= bytes.writerIndex() - batch.start()) {
                found.add(new StoredBatch(file, batch.start(), batch));
                batch = new RecordBatch(bytes, batch.start() + batch.sizeInBytes());
            }
        });
        return found;
    }

    /** Whether the segments hold nothing but batches that pass their checksums. */
    public static boolean areWhole(Disk disk, Path log) {
        return allIn(disk, log).stream()
                        .filter(stored -> stored.batch.hasValidChecksum())
                        .mapToLong(stored -> stored.batch.sizeInBytes())
                        .sum()
                == segmentsIn(disk, log).values().stream()
                        .mapToLong(ByteBuf::readableBytes)
                        .sum();
    }

    /** A segment that is being written may have zeros after its last batch. */
    static void dropUnusedZeros(ByteBuf bytes, int start) {
        var batch = new RecordBatch(bytes, start);
        while (batch.hasHeader() && batch.isPlausible() && batch.sizeInBytes() <= bytes.writerIndex() - batch.start()) {
            batch = new RecordBatch(bytes, batch.start() + batch.sizeInBytes());
        }
        if (bytes.forEachByte(batch.start(), bytes.writerIndex() - batch.start(), value -> value == 0) < 0) {
            bytes.writerIndex(batch.start());
        }
    }

    private static Map<Path, ByteBuf> segmentsIn(Disk disk, Path log) {
        TreeMap<Path, ByteBuf> segments = new TreeMap<>();
        try {
            for (String name : disk.status(log).isPresent() ? disk.list(log) : List.<String>of()) {
                if (name.endsWith(".log")) {
                    segments.put(
                            log.resolve(name),
                            Unpooled.wrappedBuffer(
                                    disk.readAll(log.resolve(name)).orElseThrow()));
                }
            }
        } catch (IOException failure) {
            throw new UncheckedIOException(failure);
        }
        if (!segments.isEmpty()) {
            dropUnusedZeros(segments.lastEntry().getValue(), 0);
        }
        return segments;
    }
}
