package io.rookery.simulator;

import io.rookery.protocol.TopicPartition;
import io.rookery.protocol.records.RecordBatch;
import io.rookery.runtime.Disk;
import io.rookery.runtime.DiskFile;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.file.Path;

/** What can befall the files of a broker. */
public record Damage(Disk disk) {
    private static final int LENGTH_AT = 8;
    private static final int BYTES_BEFORE_CONTENT = 12;

    public static Path firstSegment(TopicPartition id, String suffix) {
        return Path.of("/data", id.toString(), "0".repeat(20) + suffix);
    }

    /** As when the page cache is lost. */
    public void keepBatches(TopicPartition id, int count) throws IOException {
        try (DiskFile file = disk.open(firstSegment(id, ".log"))) {
            file.resize(startOfBatch(file, count));
        }
    }

    public void garbleBatch(TopicPartition id, int index) throws IOException {
        try (DiskFile file = disk.open(firstSegment(id, ".log"))) {
            file.write(ByteBuffer.wrap(new byte[] {-1, -1}), startOfBatch(file, index) + RecordBatch.HEADER_BYTES);
        }
    }

    public void erase(Path path) throws IOException {
        if (disk.status(path).orElseThrow().isDirectory()) {
            for (String name : disk.list(path)) {
                erase(path.resolve(name));
            }
        }
        disk.delete(path);
    }

    private static long startOfBatch(DiskFile file, int index) throws IOException {
        long position = 0;
        for (int skipped = 0; skipped < index; skipped++) {
            ByteBuffer length = ByteBuffer.allocate(Integer.BYTES);
            file.read(length, position + LENGTH_AT);
            position += BYTES_BEFORE_CONTENT + length.getInt(0);
        }
        return position;
    }
}
