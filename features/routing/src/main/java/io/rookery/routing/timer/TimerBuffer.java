package io.rookery.routing.timer;

import io.rookery.routing.cursor.RouteCursor;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.NavigableSet;
import java.util.TreeSet;
import java.util.function.Predicate;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The timers that are in no run yet. One that is taken stays until a stored cursor covers it, since its step may fail. */
final class TimerBuffer {
    private static final Comparator<TimerEntry> DUE_ORDER = Comparator.comparing(TimerEntry::position);

    private final NavigableSet<TimerEntry> byDueTime = new TreeSet<>(DUE_ORDER);
    private final NavigableSet<TimerEntry> byOffset = new TreeSet<>(Comparator.comparingLong(TimerEntry::offset));
    private final List<TimerEntry> taken = new ArrayList<>();
    private long heapBytes;

    void add(TimerEntry entry) {
        byDueTime.add(entry);
        byOffset.add(entry);
        heapBytes += entry.heapBytes();
    }

    /** Takes on the way what the cursor covers. */
    @Nullable
    TimerEntry peek(RouteCursor cursor) {
        while (!byDueTime.isEmpty() && cursor.covers(byDueTime.first().position())) {
            take();
        }
        return byDueTime.isEmpty() ? null : byDueTime.first();
    }

    TimerEntry take() {
        TimerEntry entry = byDueTime.first();
        byDueTime.remove(entry);
        byOffset.remove(entry);
        taken.add(entry);
        return entry;
    }

    void forgetCovered(RouteCursor stored) {
        peek(stored);
        forgetTaken(entry -> stored.covers(entry.position()));
    }

    void putBackTaken() {
        byDueTime.addAll(taken);
        byOffset.addAll(taken);
        taken.clear();
    }

    /** Forgets those from one offset to below another. */
    void forget(long fromOffset, long toOffset) {
        Predicate<TimerEntry> goes = entry -> entry.offset() >= fromOffset && entry.offset() < toOffset;
        forgetTaken(goes);
        for (TimerEntry entry : byOffset.stream().filter(goes).toList()) {
            byOffset.remove(entry);
            byDueTime.remove(entry);
            heapBytes -= entry.heapBytes();
        }
    }

    /** In due order, whether taken or not. */
    List<TimerEntry> below(long offset) {
        return Stream.concat(taken.stream(), byDueTime.stream())
                .filter(entry -> entry.offset() < offset)
                .sorted(DUE_ORDER)
                .toList();
    }

    int remaining() {
        return byDueTime.size();
    }

    long lowestOffset() {
        return byOffset.isEmpty() ? Long.MAX_VALUE : byOffset.first().offset();
    }

    long heapBytes() {
        return heapBytes;
    }

    private void forgetTaken(Predicate<TimerEntry> goes) {
        heapBytes -=
                taken.stream().filter(goes).mapToLong(TimerEntry::heapBytes).sum();
        taken.removeIf(goes);
    }
}
