package io.rookery.coordinator.store;

import io.rookery.coordinator.format.CommittedOffset;
import io.rookery.coordinator.format.RecordValue;
import io.rookery.coordinator.membership.HeapSizes;
import java.util.Optional;
import java.util.function.LongConsumer;
import org.jspecify.annotations.Nullable;

/**
 * One group's committed offsets, in the order of their first commit. They are rows of a few arrays rather than
 * objects: about 40 bytes each, where a map would take 130. Callers share one string per topic for the same reason.
 */
public final class OffsetTable {
    private static final int PARTITION_AND_EPOCH = 0;
    private static final int OFFSET = 1;
    private static final int COMMIT_TIME = 2;
    private static final int ROW_WIDTH = 3;
    private static final int GOLDEN_RATIO = 0x9e3779b9;
    private static final int ROW_WEIGHT = 48;
    private static final int EXTRAS_WEIGHT = 24;

    /** What few offsets have. */
    private record Extras(String metadata, long expireMillis) {}

    private static final Extras PLAIN = new Extras("", RecordValue.NO_TIME);

    /** Is shown one offset after another. */
    public interface Visitor {
        void visit(String topic, int partition, CommittedOffset offset);
    }

    private String[] topics = new String[1];
    private long[] numbers = new long[ROW_WIDTH];
    // Null marks a removed row, which keeps its key, and so its place in the index, until the next rebuild.
    private @Nullable Extras[] extras = new Extras[1];
    // Open addressing. A slot holds a row's number plus one, and at least one slot is always free.
    private int[] index = new int[2];
    private int rows;
    private int size;
    private long weight;
    private LongConsumer scale = change -> {};

    /** See {@link HeapSizes}. */
    public static long weightOf(CommittedOffset offset) {
        return weightOf(extrasOf(offset));
    }

    /** Tells the scale of the weight so far, and of every change in it from now on. */
    public void weighOn(LongConsumer newScale) {
        scale = newScale;
        scale.accept(weight);
    }

    public boolean isEmpty() {
        return size == 0;
    }

    public int size() {
        return size;
    }

    public Optional<CommittedOffset> get(String topic, int partition) {
        int row = index[slotOf(topic, partition)] - 1;
        return Optional.ofNullable(row < 0 ? null : offsetIn(row));
    }

    /** -1 if there is none. */
    public long offsetOf(String topic, int partition) {
        int row = index[slotOf(topic, partition)] - 1;
        return row < 0 || extras[row] == null ? -1 : numbers[row * ROW_WIDTH + OFFSET];
    }

    public void put(String topic, int partition, CommittedOffset offset) {
        int row = index[slotOf(topic, partition)] - 1;
        if (row < 0) {
            if (rows == topics.length) {
                rebuild(size + size / 2 + 1);
            }
            row = rows++;
            index[slotOf(topic, partition)] = row + 1;
            topics[row] = topic;
        }
        if (extras[row] == null) {
            size++;
        }
        setExtras(row, extrasOf(offset));
        int at = row * ROW_WIDTH;
        numbers[at + PARTITION_AND_EPOCH] =
                ((long) partition << Integer.SIZE) | Integer.toUnsignedLong(offset.leaderEpoch());
        numbers[at + OFFSET] = offset.offset();
        numbers[at + COMMIT_TIME] = offset.commitMillis();
    }

    public void remove(String topic, int partition) {
        int row = index[slotOf(topic, partition)] - 1;
        if (row >= 0 && extras[row] != null) {
            setExtras(row, null);
            size--;
            if (size < rows / 4) {
                rebuild(size + 1);
            }
        }
    }

    /** The visitor must not change the table. */
    public void forEach(Visitor visitor) {
        for (int row = 0; row < rows; row++) {
            CommittedOffset offset = offsetIn(row);
            if (offset != null) {
                visitor.visit(topics[row], partitionIn(row), offset);
            }
        }
    }

    private void setExtras(int row, @Nullable Extras next) {
        long change = weightOf(next) - weightOf(extras[row]);
        extras[row] = next;
        if (change != 0) {
            weight += change;
            scale.accept(change);
        }
    }

    private static Extras extrasOf(CommittedOffset offset) {
        boolean plain = offset.metadata().isEmpty() && offset.expireMillis() == RecordValue.NO_TIME;
        return plain ? PLAIN : new Extras(offset.metadata(), offset.expireMillis());
    }

    private static long weightOf(@Nullable Extras extra) {
        if (extra == null) {
            return 0;
        }
        return ROW_WEIGHT + (PLAIN.equals(extra) ? 0 : EXTRAS_WEIGHT + HeapSizes.of(extra.metadata()));
    }

    private @Nullable CommittedOffset offsetIn(int row) {
        Extras extra = extras[row];
        int at = row * ROW_WIDTH;
        return extra == null
                ? null
                : new CommittedOffset(
                        numbers[at + OFFSET],
                        (int) numbers[at + PARTITION_AND_EPOCH],
                        extra.metadata(),
                        numbers[at + COMMIT_TIME],
                        extra.expireMillis());
    }

    private int partitionIn(int row) {
        return (int) (numbers[row * ROW_WIDTH + PARTITION_AND_EPOCH] >> Integer.SIZE);
    }

    /** The slot that holds the key, or the free one where it belongs. */
    private int slotOf(String topic, int partition) {
        int mask = index.length - 1;
        int hash = (topic.hashCode() * GOLDEN_RATIO + partition) * GOLDEN_RATIO;
        for (int slot = hash >>> Integer.numberOfLeadingZeros(mask); ; slot = (slot + 1) & mask) {
            int row = index[slot] - 1;
            if (row < 0 || (partitionIn(row) == partition && topics[row].equals(topic))) {
                return slot;
            }
        }
    }

    private void rebuild(int capacity) {
        String[] oldTopics = topics;
        long[] oldNumbers = numbers;
        @Nullable Extras[] oldExtras = extras;
        topics = new String[capacity];
        numbers = new long[capacity * ROW_WIDTH];
        extras = new Extras[capacity];
        index = new int[Integer.highestOneBit(capacity + capacity / 3) * 2];
        int oldRows = rows;
        rows = 0;
        for (int old = 0; old < oldRows; old++) {
            if (oldExtras[old] != null) {
                int row = rows++;
                topics[row] = oldTopics[old];
                extras[row] = oldExtras[old];
                System.arraycopy(oldNumbers, old * ROW_WIDTH, numbers, row * ROW_WIDTH, ROW_WIDTH);
                index[slotOf(topics[row], partitionIn(row))] = row + 1;
            }
        }
    }
}
