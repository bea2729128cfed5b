package io.rookery.selector;

import io.rookery.protocol.records.KeyAndHeaderVisitor;
import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.List;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * What a selector reads of one record. Each field has a slot: the key has the first, and the headers that the selector
 * names have the next. One pass fills them all, since a record can have far more headers than a selector has names.
 */
final class SelectorFields implements KeyAndHeaderVisitor {
    static final int KEY_SLOT = 0;
    private static final int NULL_LENGTH = -1;

    private final Names names;
    // For each slot, where its value lies and then its length.
    private final int[] places;
    private @Nullable ByteBuffer buffer;

    SelectorFields(Names names) {
        this.names = names;
        places = new int[2 * (1 + names.sorted.length)];
        Arrays.fill(places, NULL_LENGTH);
    }

    /** The slot of the header that has this index among those given to {@link Names}. */
    static int slotOfHeader(int index) {
        return index + 1;
    }

    /** Null if the field is missing, or has a null value. */
    @Nullable
    ByteSpan get(int slot) {
        int length = places[2 * slot + 1];
        return buffer == null || length == NULL_LENGTH ? null : new ByteSpan(buffer, places[2 * slot], length);
    }

    @Override
    public void key(ByteBuffer bytes, int at, int length) {
        buffer = bytes;
        set(KEY_SLOT, at, length);
    }

    @Override
    public void header(ByteBuffer bytes, int nameAt, int nameLength, int valueAt, int valueLength) {
        int index = names.indexOf(bytes, nameAt, nameLength);
        if (index >= 0) {
            // The last of a name counts, as in the Java client's lastHeader.
            set(slotOfHeader(index), valueAt, valueLength);
        }
    }

    private void set(int slot, int at, int length) {
        places[2 * slot] = at;
        places[2 * slot + 1] = length;
    }

    /** The distinct header names of a selector. */
    static final class Names {
        private final ByteSpan[] sorted;
        private final int[] indexes;

        Names(List<ByteSpan> names) {
            indexes = IntStream.range(0, names.size())
                    .boxed()
                    .sorted((one, other) -> names.get(one).compare(names.get(other)))
                    .mapToInt(Integer::intValue)
                    .toArray();
            sorted = Arrays.stream(indexes).mapToObj(names::get).toArray(ByteSpan[]::new);
        }

        // The JDK's binary search would need an object for each header of each record.
        private int indexOf(ByteBuffer bytes, int at, int length) {
            int low = 0;
            int high = sorted.length - 1;
            while (low <= high) {
                int middle = (low + high) >>> 1;
                int order = sorted[middle].compare(bytes, at, length);
                if (order == 0) {
                    return indexes[middle];
                } else if (order < 0) {
                    low = middle + 1;
                } else {
                    high = middle - 1;
                }
            }
            return -1;
        }
    }
}
