package io.rookery.healing.plan;

import java.util.ArrayList;
import java.util.List;

/** How many replicas of each partition a rack holds in a draft. */
final class Rack {
    private final int[] replicas;
    /** Level n has the partitions with more than n replicas here. */
    private final List<PartitionBitSet> levels = new ArrayList<>();

    Rack(int capacity) {
        replicas = new int[capacity];
    }

    int count(int partition) {
        return replicas[partition];
    }

    void add(int partition) {
        if (replicas[partition] == levels.size()) {
            levels.add(new PartitionBitSet(replicas.length));
        }
        levels.get(replicas[partition]++).flip(partition);
    }

    void remove(int partition) {
        levels.get(--replicas[partition]).flip(partition);
    }

    /** A word of the partitions that are spread no less evenly if a replica goes from here to the other rack. */
    long mayGiveTo(Rack other, int word) {
        if (other.equals(this)) {
            return -1L;
        }
        long moreHere = 0;
        for (int level = 0; level < levels.size(); level++) {
            long there = level < other.levels.size() ? other.levels.get(level).word(word) : 0;
            moreHere |= levels.get(level).word(word) & ~there;
        }
        return moreHere;
    }
}
