package io.rookery.healing.plan;

import java.util.function.IntToLongFunction;

/** A set of partition numbers that shows its words, so that several sets can be searched together without a copy. */
final class PartitionBitSet {
    static final int NONE = -1;

    private final long[] words;

    PartitionBitSet(int capacity) {
        words = new long[wordsFor(capacity)];
    }

    /** The lowest set bit at or above an index, or NONE, in a set that is computed a word at a time. */
    static int next(IntToLongFunction words, int from, int capacity) {
        long mask = -1L << from;
        for (int index = from / Long.SIZE; index < wordsFor(capacity); index++) {
            long word = words.applyAsLong(index) & mask;
            if (word != 0) {
                return index * Long.SIZE + Long.numberOfTrailingZeros(word);
            }
            mask = -1L;
        }
        return NONE;
    }

    /** The highest set bit below an index, or NONE. */
    static int previous(IntToLongFunction words, int below) {
        long mask = -1L >>> -below;
        for (int index = wordsFor(below) - 1; index >= 0; index--) {
            long word = words.applyAsLong(index) & mask;
            if (word != 0) {
                return (index + 1) * Long.SIZE - 1 - Long.numberOfLeadingZeros(word);
            }
            mask = -1L;
        }
        return NONE;
    }

    long word(int index) {
        return words[index];
    }

    boolean contains(int bit) {
        return (words[bit / Long.SIZE] & 1L << bit) != 0;
    }

    void flip(int bit) {
        words[bit / Long.SIZE] ^= 1L << bit;
    }

    private static int wordsFor(int bits) {
        return (bits + Long.SIZE - 1) / Long.SIZE;
    }
}
