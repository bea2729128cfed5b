package io.rookery.routing.timer;

import io.rookery.protocol.ApiException;
import io.rookery.protocol.ErrorCode;
import io.rookery.routing.cursor.DuePosition;
import io.rookery.routing.cursor.RouteCursor;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Collection;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.LongSupplier;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * The waiting records of one route in one replica, in due order. It has every record below its end offset that waits,
 * and may have delivered ones, which a cursor tells apart. It is only a cache: what is lost or damaged lowers the end
 * offset, and its user reads the log again from there.
 *
 * <p>A leader adds and takes timers ahead of its stored cursor. None of that reaches the disk, and {@link #rewind}
 * undoes it. So the files hold only what is true whoever leads next.
 *
 * <p>One lane makes all calls. A method that reads throws an {@link ApiException} if the disk fails it, and its caller
 * must then rewind.
 */
public final class TimerIndex {
    private static final Logger LOG = LoggerFactory.getLogger(TimerIndex.class);
    private static final int MAX_RUNS = 64;

    /** What waits: how many records, the lowest offset among them, and the one that is due first. */
    public record Summary(long records, long lowestOffset, Optional<DuePosition> first) {}

    private final TimerFiles files;
    private final LongSupplier bufferBytes;
    private final Runnable onChange;
    private final TimerRuns runs;
    private final TimerBuffer buffer = new TimerBuffer();
    private final Map<TimerRun, TimerRunReader> readers = new LinkedHashMap<>();
    private @Nullable RouteCursor stored;
    private long endOffset;
    private long settledOffset;
    private int settledEpoch;

    /**
     * Reads the manifest, and none of the runs.
     *
     * @param bufferBytes how much heap its timers may take before they are written; it takes no more at twice that
     * @param onChange hears that background work has ended, which may have made room or found damage
     */
    public TimerIndex(TimerFiles files, TimerThreads threads, LongSupplier bufferBytes, Runnable onChange) {
        this.files = files;
        this.bufferBytes = bufferBytes;
        this.onChange = onChange;
        runs = new TimerRuns(files, threads, this::giveUp, this::onWorkEnded);
        endOffset = runs.endOffset();
        settledOffset = endOffset;
        settledEpoch = runs.epoch();
    }

    public long endOffset() {
        return endOffset;
    }

    /** The leader epoch of the record before the end offset, once it has been rewound. */
    public int epoch() {
        return settledEpoch;
    }

    /** Whether timers must wait for room. */
    public boolean isFull() {
        return buffer.heapBytes() >= 2 * bufferBytes.getAsLong() || runs.all().size() >= MAX_RUNS;
    }

    /** Why the last write failed, if it did. */
    public Optional<String> writeFailure() {
        return runs.writeFailure();
    }

    /** Adds the waiting records from the end offset up to the new one. */
    public void extend(List<TimerEntry> entries, long newEndOffset) {
        entries.forEach(buffer::add);
        endOffset = newEndOffset;
    }

    /**
     * Takes timers in due order, for as long as they are accepted.
     *
     * @param cursor covers all that has been taken since the last rewind
     */
    public List<TimerEntry> takeWhile(RouteCursor cursor, Predicate<TimerEntry> accepts) {
        List<TimerEntry> taken = new ArrayList<>();
        try {
            Collection<TimerRunReader> open = readers(cursor);
            while (true) {
                TimerRunReader reader = TimerRunReader.earliest(open, cursor);
                TimerEntry buffered = buffer.peek(cursor);
                if (reader != null
                        && (buffered == null
                                || buffered.position().isAfter(reader.current().position()))) {
                    if (!accepts.test(reader.current())) {
                        return taken;
                    }
                    taken.add(reader.take());
                } else if (buffered != null && accepts.test(buffered)) {
                    taken.add(buffer.take());
                } else {
                    return taken;
                }
            }
        } catch (IOException failure) {
            throw unreadable(failure);
        }
    }

    /** Of the timers that the cursor does not cover, which must cover all that has been taken. */
    public Summary summary(RouteCursor cursor) {
        try {
            Optional<DuePosition> first =
                    Optional.ofNullable(buffer.peek(cursor)).map(TimerEntry::position);
            TimerRunReader earliest = TimerRunReader.earliest(readers(cursor), cursor);
            if (earliest != null
                    && (first.isEmpty()
                            || first.get().isAfter(earliest.current().position()))) {
                first = Optional.of(earliest.current().position());
            }
            long records = buffer.remaining();
            long lowestOffset = buffer.lowestOffset();
            for (TimerRunReader reader : readers.values()) {
                records += reader.remaining();
                lowestOffset = Math.min(lowestOffset, reader.lowestOffset());
            }
            return new Summary(records, lowestOffset, first);
        } catch (IOException failure) {
            throw unreadable(failure);
        }
    }

    /**
     * Takes note of a cursor that has been stored, so that what it covers can go and what it has read can be written.
     *
     * @param epoch that of the record before the lower of the end offset and the cursor's scan offset
     */
    public void settle(RouteCursor cursor, int epoch) {
        if (cursor.scanOffset() < settledOffset) {
            throw new IllegalArgumentException("The index must first be truncated to " + cursor.scanOffset());
        }
        stored = cursor;
        settledOffset = Math.min(endOffset, cursor.scanOffset());
        settledEpoch = epoch;
        buffer.forgetCovered(cursor);
        flushIfLarge();
    }

    /** Undoes what was added and taken beyond the stored cursor. */
    public void rewind() {
        if (endOffset > settledOffset) {
            buffer.forget(settledOffset, Long.MAX_VALUE);
        }
        buffer.putBackTaken();
        readers.clear();
        endOffset = settledOffset;
    }

    /** Rewinds, and forgets the records from the offset on. It may then end below the offset. */
    public void truncateTo(long offset) {
        rewind();
        if (offset < endOffset) {
            boolean reachesRuns = offset < runs.endOffset();
            runs.truncateTo(offset);
            endOffset = reachesRuns ? runs.endOffset() : offset;
            settledOffset = endOffset;
            stored = null;
            buffer.forget(endOffset, Long.MAX_VALUE);
        }
    }

    /** Writes what is in memory, so that a restart has little to read again, and tries again what has failed. */
    public void checkpoint() {
        RouteCursor cursor = stored;
        if (cursor != null) {
            runs.tidy(cursor);
            // While nothing waits, the cursor alone tells a restart where to begin.
            if (cursor.owedOffset() < settledOffset) {
                flush();
            }
        }
    }

    /** The files stay. */
    public void close() {
        runs.close();
    }

    private void flushIfLarge() {
        if (buffer.heapBytes() >= bufferBytes.getAsLong() && runs.writeFailure().isEmpty()) {
            flush();
        }
    }

    private void flush() {
        long offset = settledOffset;
        if (!runs.isFlushing() && offset > runs.endOffset()) {
            runs.flush(buffer.below(offset), offset, settledEpoch, () -> buffer.forget(0, offset));
        }
    }

    private void onWorkEnded() {
        if (stored != null && runs.writeFailure().isEmpty()) {
            runs.tidy(stored);
            flushIfLarge();
        }
        onChange.run();
    }

    private Collection<TimerRunReader> readers(RouteCursor cursor) throws IOException {
        readers.keySet().retainAll(runs.all());
        for (TimerRun run : runs.all()) {
            if (!readers.containsKey(run)) {
                readers.put(run, new TimerRunReader(files, run, cursor));
            }
        }
        return readers.values();
    }

    private ApiException unreadable(IOException failure) {
        if (failure instanceof UnreadableRunException damage) {
            giveUp(damage);
        }
        return new ApiException(
                ErrorCode.KAFKA_STORAGE_ERROR, "The route's timers cannot be read: " + failure.getMessage());
    }

    private void giveUp(UnreadableRunException damage) {
        LOG.warn(
                "Timers in {} cannot be read, and are made again from the log: {}",
                files.directory().get(),
                damage.getMessage());
        truncateTo(damage.endOffset() - 1);
    }
}
