package io.rookery.controller.state;

import java.util.Comparator;
import java.util.List;
import java.util.Map;

/**
 * Where a replica's log ends.
 *
 * @param epoch that of its last record; {@link #UNKNOWN_EPOCH} if it has none, or its broker does not say
 */
public record LogEnd(int epoch, long offset) {
    public static final int UNKNOWN_EPOCH = -1;

    /** The first of the brokers whose log has the highest epoch, and then the greatest length. */
    static int furthest(List<Integer> brokers, Map<Integer, LogEnd> ends) {
        boolean epochsAreKnown =
                brokers.stream().map(ends::get).allMatch(end -> end.offset == 0 || end.epoch != UNKNOWN_EPOCH);
        Comparator<LogEnd> order = Comparator.<LogEnd>comparingInt(end -> epochsAreKnown ? end.epoch : 0)
                .thenComparingLong(LogEnd::offset);
        return brokers.stream().max(Comparator.comparing(ends::get, order)).orElseThrow();
    }

    /** Whether the other log is known to have all of this one, and more. */
    boolean isExtendedBy(LogEnd other) {
        return other.offset > offset && (offset == 0 || (epoch == other.epoch && epoch != UNKNOWN_EPOCH));
    }
}
