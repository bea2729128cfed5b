package io.rookery.routing.timer;

import static io.rookery.routing.timer.TimerRun.BLOCK_BYTES;
import static io.rookery.routing.timer.TimerRun.BLOCK_HEADER_BYTES;
import static io.rookery.routing.timer.TimerRun.ENTRY_HEADER_BYTES;
import static io.rookery.routing.timer.TimerRun.TABLE_ROW_BYTES;

import io.rookery.routing.cursor.DuePosition;
import io.rookery.runtime.DiskFile;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** Writes one {@link TimerRun}. */
final class TimerRunWriter {
    private static final int BLOCKS_PER_WRITE = 32;
    // A sync of gigabytes at once would hold up the syncs that acknowledgements wait for.
    private static final int BLOCKS_PER_SYNC = 2048;

    /** Gives entries in due order, and then null. */
    interface Entries {
        @Nullable
        TimerEntry next() throws IOException;
    }

    private record BlockSummary(DuePosition first, long lowestOffset) {}

    private final DiskFile file;
    private final long number;
    private final ByteBuffer unwritten = ByteBuffer.allocate(BLOCKS_PER_WRITE * BLOCK_BYTES);
    private final List<BlockSummary> blocks = new ArrayList<>();
    private long writtenBytes;
    private long entries;
    private DuePosition last = DuePosition.UNDELAYED;

    private TimerRunWriter(DiskFile file, long number) {
        this.file = file;
        this.number = number;
    }

    /** Slow. Empty, and without a file, if there are no entries. */
    static Optional<TimerRun> write(TimerFiles files, long number, long endOffset, Entries source) throws IOException {
        TimerEntry first = source.next();
        if (first == null) {
            return Optional.empty();
        }
        try (DiskFile file = files.disk().create(files.run(number))) {
            return Optional.of(new TimerRunWriter(file, number).write(first, source, endOffset));
        } catch (IOException failure) {
            files.disk().delete(files.run(number));
            throw failure;
        }
    }

    private TimerRun write(TimerEntry first, Entries source, long endOffset) throws IOException {
        for (TimerEntry next = first; next != null; ) {
            next = fillBlock(next, source);
            if (!unwritten.hasRemaining() || next == null) {
                append(unwritten.flip());
                unwritten.clear();
            }
            if (blocks.size() % BLOCKS_PER_SYNC == 0) {
                file.sync();
            }
        }
        append(table());
        file.sync();
        return new TimerRun(
                number,
                endOffset,
                blocks.size(),
                entries,
                blocks.get(blocks.size() / 2).first(),
                last);
    }

    /** Returns the first entry that did not fit. */
    private @Nullable TimerEntry fillBlock(TimerEntry first, Entries source) throws IOException {
        ByteBuffer block = ByteBuffer.allocate(BLOCK_BYTES).position(BLOCK_HEADER_BYTES);
        int count = 0;
        long lowestOffset = Long.MAX_VALUE;
        TimerEntry entry = first;
        while (entry != null && block.remaining() >= ENTRY_HEADER_BYTES + entry.content().length) {
            last = entry.position();
            block.putLong(last.dueMillis())
                    .putLong(last.offset())
                    .putInt(entry.recordBytes())
                    .put(entry.content());
            lowestOffset = Math.min(lowestOffset, last.offset());
            count++;
            entry = source.next();
        }
        block.clear().putInt(0).putLong(entries).putInt(count);
        unwritten.put(
                block.putInt(0, TimerRun.checksum(number, blocks.size(), block)).clear());
        blocks.add(new BlockSummary(first.position(), lowestOffset));
        entries += count;
        return entry;
    }

    private ByteBuffer table() {
        ByteBuffer table = ByteBuffer.allocate(blocks.size() * TABLE_ROW_BYTES);
        long lowestOffset = Long.MAX_VALUE;
        for (int block = blocks.size() - 1; block >= 0; block--) {
            lowestOffset = Math.min(lowestOffset, blocks.get(block).lowestOffset());
            ByteBuffer row =
                    table.slice(block * TABLE_ROW_BYTES, TABLE_ROW_BYTES).putLong(Integer.BYTES, lowestOffset);
            row.putInt(0, TimerRun.checksum(number, block, row));
        }
        return table;
    }

    private void append(ByteBuffer bytes) throws IOException {
        int size = bytes.remaining();
        file.write(bytes, writtenBytes);
        writtenBytes += size;
    }
}
