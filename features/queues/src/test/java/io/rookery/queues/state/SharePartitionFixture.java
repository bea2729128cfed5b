package io.rookery.queues.state;

import io.rookery.protocol.Bytes;
import java.util.ArrayList;
import java.util.List;
import java.util.SortedMap;
import java.util.function.LongPredicate;

/** A share partition over a log of batches of ten offsets, with a map for a store. */
final class SharePartitionFixture {
    static final int LOCK_MILLIS = 1000;
    static final byte GAP = 0;
    static final byte ACCEPT = 1;
    static final byte RELEASE = 2;
    static final byte REJECT = 3;
    static final byte RENEW = 4;

    private static final int BATCH = 10;
    private static final long WALL = 1_700_000_000_000L;

    private record Batch(long lastOffset, LongPredicate present, LongPredicate matching) implements DeliverableOffsets {
        @Override
        public long nextDeliverable(long offset, boolean isNew) {
            return next(offset, isNew, true);
        }

        @Override
        public long nextUndeliverable(long offset, boolean isNew) {
            return next(offset, isNew, false);
        }

        private long next(long offset, boolean isNew, boolean wanted) {
            long at = offset;
            while (at <= lastOffset && (present.test(at) && (!isNew || matching.test(at))) != wanted) {
                at++;
            }
            return at;
        }
    }

    final DeliveryRules rules;
    final SortedMap<Long, Bytes> entries = StoredShareState.startingAt(0);
    SharePartition partition;
    DeliveryListener listener = DeliveryListener.NONE;
    LongPredicate present = offset -> true;
    LongPredicate matching = offset -> true;
    long logEnd = 1_000_000;
    long now;
    // Each leader's monotonic clock has its own zero.
    private long zero;

    SharePartitionFixture(int deliveryLimit, int maxLocks, boolean hasDeadLetters, Long... backOff) {
        rules = new DeliveryRules(LOCK_MILLIS, deliveryLimit, maxLocks, List.of(backOff), hasDeadLetters, true);
        partition = load();
    }

    List<RecordRange> acquire(String member, int records, boolean isStrict) {
        var fetch = new Acquisition(member, records, Integer.MAX_VALUE, isStrict);
        List<RecordRange> taken = new ArrayList<>();
        partition.advanceTime(monotonic());
        long at = partition.nextAvailable(0, true);
        while (at < logEnd && !fetch.isFull()) {
            long last = at - at % BATCH + BATCH - 1;
            taken.addAll(partition.acquire(fetch, new Batch(last, present, matching), at, true, monotonic()));
            at = partition.nextAvailable(last + 1, true);
        }
        return taken;
    }

    /** Reads as "0-4#1 7#2". */
    String take(String member, int records) {
        return show(acquire(member, records, true));
    }

    static String show(List<RecordRange> ranges) {
        return String.join(
                " ",
                ranges.stream()
                        .map(range -> range.first() + (range.size() == 1 ? "" : "-" + range.last()) + "#"
                                + range.deliveries())
                        .toList());
    }

    void acknowledge(String member, long first, long last, Byte... types) {
        partition.acknowledge(member, new Acknowledgements().add(first, last, List.of(types)), monotonic());
    }

    StateChanges store() {
        StateChanges changes = partition.takeChanges(EpochHistory.UNKNOWN, monotonic(), WALL + now);
        changes.deletes().forEach(entries::remove);
        entries.putAll(changes.puts());
        return changes;
    }

    void failOver() {
        zero += 12_345;
        partition = load();
    }

    long monotonic() {
        return zero + now;
    }

    ShareSummary summary() {
        partition.advanceTime(monotonic());
        return partition.summary(logEnd);
    }

    private SharePartition load() {
        return new SharePartition(
                StoredShareState.read(entries),
                rules,
                (event, range) -> listener.on(event, range),
                monotonic(),
                WALL + now);
    }
}
