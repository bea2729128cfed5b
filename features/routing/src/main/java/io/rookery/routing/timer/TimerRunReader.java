package io.rookery.routing.timer;

import static io.rookery.routing.timer.TimerRun.BLOCK_BYTES;
import static io.rookery.routing.timer.TimerRun.TABLE_ROW_BYTES;

import io.rookery.routing.cursor.DuePosition;
import io.rookery.routing.cursor.RouteCursor;
import io.rookery.runtime.DiskFile;
import io.rookery.runtime.DiskShortage;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Walks a run with one block in memory. The file is open only while a block is read, so runs cost no descriptors. */
final class TimerRunReader {
    private record Block(int index, long entriesBefore, List<TimerEntry> entries, long lowestLaterOffset) {}

    private final TimerFiles files;
    private final TimerRun run;
    private Block block;
    private int next;

    /** Finds the block in which the cursor's watermark lies. */
    TimerRunReader(TimerFiles files, TimerRun run, RouteCursor cursor) throws IOException {
        this.files = files;
        this.run = run;
        DuePosition watermark = cursor.watermarkBelow(run.endOffset());
        block = read(files, run, 0);
        int after = block.entries().get(0).position().isAfter(watermark) ? 1 : run.blocks();
        while (after - block.index() > 1) {
            Block middle = read(files, run, (block.index() + after) >>> 1);
            if (middle.entries().get(0).position().isAfter(watermark)) {
                after = middle.index();
            } else {
                block = middle;
            }
        }
    }

    /** The reader whose next entry is due first; null if all have ended. */
    static @Nullable TimerRunReader earliest(Collection<TimerRunReader> readers, RouteCursor cursor)
            throws IOException {
        TimerRunReader earliest = null;
        TimerEntry first = null;
        for (TimerRunReader reader : readers) {
            TimerEntry entry = reader.peek(cursor);
            if (entry != null && (first == null || first.position().isAfter(entry.position()))) {
                earliest = reader;
                first = entry;
            }
        }
        return earliest;
    }

    /** Passes for good what the cursor covers. */
    @Nullable
    TimerEntry peek(RouteCursor cursor) throws IOException {
        while (true) {
            if (next == block.entries().size()) {
                if (block.index() + 1 == run.blocks()) {
                    return null;
                }
                block = read(files, run, block.index() + 1);
                next = 0;
            }
            if (!cursor.covers(current().position())) {
                return current();
            }
            next++;
        }
    }

    /** The entry that {@link #peek} has just given. */
    TimerEntry current() {
        return block.entries().get(next);
    }

    TimerEntry take() {
        return block.entries().get(next++);
    }

    long remaining() {
        return run.entries() - block.entriesBefore() - next;
    }

    /** Among the remaining entries; {@link Long#MAX_VALUE} if there is none. */
    long lowestOffset() {
        long lowest = block.lowestLaterOffset();
        for (int index = next; index < block.entries().size(); index++) {
            lowest = Math.min(lowest, block.entries().get(index).offset());
        }
        return lowest;
    }

    private static Block read(TimerFiles files, TimerRun run, int index) throws IOException {
        try (DiskFile file = files.disk().open(files.run(run.number()))) {
            ByteBuffer bytes = readChecked(file, run, index, (long) index * BLOCK_BYTES, BLOCK_BYTES);
            long entriesBefore = bytes.getLong();
            List<TimerEntry> entries = new ArrayList<>();
            for (int left = bytes.getInt(); left > 0; left--) {
                var position = new DuePosition(bytes.getLong(), bytes.getLong());
                int recordBytes = bytes.getInt();
                byte[] content = new byte[TimerEntry.isCarried(recordBytes) ? recordBytes : 0];
                bytes.get(content);
                entries.add(new TimerEntry(position, recordBytes, content));
            }
            int later = index + 1;
            long rowAt = (long) run.blocks() * BLOCK_BYTES + (long) later * TABLE_ROW_BYTES;
            return new Block(
                    index,
                    entriesBefore,
                    entries,
                    later == run.blocks()
                            ? Long.MAX_VALUE
                            : readChecked(file, run, later, rowAt, TABLE_ROW_BYTES)
                                    .getLong());
        } catch (IOException failure) {
            // A lack of descriptors says nothing against the file.
            throw DiskShortage.behind(failure).isPresent() ? failure : new UnreadableRunException(run, failure);
        }
    }

    private static ByteBuffer readChecked(DiskFile file, TimerRun run, int block, long position, int size)
            throws IOException {
        ByteBuffer piece = ByteBuffer.allocate(size);
        file.read(piece, position);
        if (piece.clear().getInt() != TimerRun.checksum(run.number(), block, piece)) {
            throw new IOException("the checksum at byte " + position + " of run " + run.number() + " is wrong");
        }
        return piece;
    }
}
