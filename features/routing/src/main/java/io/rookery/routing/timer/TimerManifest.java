package io.rookery.routing.timer;

import io.rookery.routing.cursor.DuePosition;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.List;

/**
 * What an index has on disk.
 *
 * @param endOffset the runs have every record below it that still waits
 * @param epoch the leader epoch of the record before that offset
 * @param nextNumber above that of every run, so that no two files of an index ever share one
 * @param runs in the order of their offsets
 */
record TimerManifest(long endOffset, int epoch, long nextNumber, List<TimerRun> runs) {
    static final TimerManifest EMPTY = new TimerManifest(0, -1, 0, List.of());

    private static final byte VERSION = 0;
    private static final int HEADER_BYTES = 25;
    private static final int RUN_BYTES = 60;

    /** One that is missing, damaged or of another version counts as empty, so that the index is made again. */
    static TimerManifest read(TimerFiles files) throws IOException {
        ByteBuffer in = ByteBuffer.wrap(files.disk().readAll(files.manifest()).orElse(new byte[0]));
        if (in.remaining() < HEADER_BYTES || in.getInt() != TimerRun.checksum(0, 0, in) || in.get() != VERSION) {
            return EMPTY;
        }
        long endOffset = in.getLong();
        int epoch = in.getInt();
        long nextNumber = in.getLong();
        List<TimerRun> runs = new ArrayList<>();
        while (in.hasRemaining()) {
            runs.add(new TimerRun(
                    in.getLong(),
                    in.getLong(),
                    in.getInt(),
                    in.getLong(),
                    new DuePosition(in.getLong(), in.getLong()),
                    new DuePosition(in.getLong(), in.getLong())));
        }
        return new TimerManifest(endOffset, epoch, nextNumber, runs);
    }

    /** Slow. */
    void write(TimerFiles files) throws IOException {
        ByteBuffer out = ByteBuffer.allocate(HEADER_BYTES + runs.size() * RUN_BYTES);
        out.putInt(0).put(VERSION).putLong(endOffset).putInt(epoch).putLong(nextNumber);
        for (TimerRun run : runs) {
            out.putLong(run.number())
                    .putLong(run.endOffset())
                    .putInt(run.blocks())
                    .putLong(run.entries());
            out.putLong(run.middle().dueMillis()).putLong(run.middle().offset());
            out.putLong(run.last().dueMillis()).putLong(run.last().offset());
        }
        files.disk()
                .replace(
                        files.manifest(),
                        out.putInt(0, TimerRun.checksum(0, 0, out)).array());
        files.disk().syncDirectory(files.directory().get());
    }
}
