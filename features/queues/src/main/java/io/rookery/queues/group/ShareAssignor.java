package io.rookery.queues.group;

import java.util.BitSet;
import java.util.Collections;
import java.util.Comparator;
import java.util.List;
import java.util.TreeSet;
import java.util.stream.IntStream;

/**
 * Shares out one topic's partitions among its subscribers. Each gets the same number of partitions, the partitions'
 * numbers of members differ by at most one, and a member loses a partition only to restore one of these two rules.
 */
final class ShareAssignor {
    /** Kafka's name for the one assignor that share groups have. */
    static final String NAME = "simple";

    // With one, a slow or dead member would leave the partition's records waiting.
    private static final int LEAST_MEMBERS_PER_PARTITION = 2;
    // Several partitions keep a member busy when records come unevenly. But each may cost a share session, and another
    // broker's records wait under their locks while the member works. So a partition that has plenty gets no more.
    private static final int USUAL_PARTITIONS_PER_MEMBER = 4;
    private static final int PLENTY_OF_MEMBERS = 16;

    private final List<BitSet> held;
    private final int[] sharers;
    private final TreeSet<Integer> leastSharedFirst;

    private ShareAssignor(int partitions, List<BitSet> before) {
        held = before.stream().map(indexes -> indexes.get(0, partitions)).toList();
        sharers = new int[partitions];
        held.forEach(indexes -> indexes.stream().forEach(index -> sharers[index]++));
        leastSharedFirst = new TreeSet<>(
                Comparator.<Integer>comparingInt(index -> sharers[index]).thenComparingInt(index -> index));
        IntStream.range(0, partitions).forEach(leastSharedFirst::add);
    }

    /** For each of at least one member, in order, the indexes that it has had and those that it is to have. */
    static List<BitSet> assign(int partitions, List<BitSet> before) {
        var assignor = new ShareAssignor(partitions, before);
        int quota = partitionsPerMember(partitions, before.size());
        assignor.held.forEach(member -> assignor.trim(member, quota));
        assignor.held.forEach(member -> assignor.fill(member, quota));
        assignor.level();
        return assignor.held;
    }

    static int partitionsPerMember(int partitions, int members) {
        long needed = dividedUp((long) LEAST_MEMBERS_PER_PARTITION * partitions, members);
        long useful = Math.min(USUAL_PARTITIONS_PER_MEMBER, dividedUp((long) PLENTY_OF_MEMBERS * partitions, members));
        return (int) Math.min(partitions, Math.max(needed, useful));
    }

    private void trim(BitSet member, int quota) {
        member.stream()
                .boxed()
                .sorted(Collections.reverseOrder(leastSharedFirst.comparator()))
                .limit(Math.max(0, member.cardinality() - quota))
                .toList()
                .forEach(index -> change(member, index, false));
    }

    private void fill(BitSet member, int quota) {
        leastSharedFirst.stream()
                .filter(index -> !member.get(index))
                .limit(quota - member.cardinality())
                .toList()
                .forEach(index -> change(member, index, true));
    }

    private void level() {
        while (sharers[leastSharedFirst.last()] - sharers[leastSharedFirst.first()] > 1) {
            int most = leastSharedFirst.last();
            int least = leastSharedFirst.first();
            // There is one, since more members have the first than the second.
            BitSet member = held.stream()
                    .filter(each -> each.get(most) && !each.get(least))
                    .findFirst()
                    .orElseThrow();
            change(member, most, false);
            change(member, least, true);
        }
    }

    private void change(BitSet member, int index, boolean holds) {
        leastSharedFirst.remove(index);
        member.set(index, holds);
        sharers[index] += holds ? 1 : -1;
        leastSharedFirst.add(index);
    }

    private static long dividedUp(long dividend, int divisor) {
        return (dividend + divisor - 1) / divisor;
    }
}
