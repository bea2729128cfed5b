package io.rookery.queues.group;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.ArrayList;
import java.util.BitSet;
import java.util.IntSummaryStatistics;
import java.util.List;
import java.util.Random;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class ShareAssignorTest {
    @ParameterizedTest(name = "{0} members on {1} partitions have {2} each")
    @CsvSource({
        "4, 1, 1",
        "5, 2, 2",
        "16, 4, 4",
        "1, 50, 50",
        "2, 50, 50",
        "10, 50, 10",
        "10, 12, 4",
        "200, 3, 1",
        "200, 50, 4"
    })
    void aSmallGroupSharesEverythingAndALargeOneKeepsItsSessionsFew(int members, int partitions, int each) {
        assertThat(ShareAssignor.assign(partitions, newcomers(members))).allMatch(share -> share.cardinality() == each);
    }

    @Property(tries = 300, seed = "1")
    void throughAnyChangesNoPartitionDependsOnOneMemberAndTheLoadIsEven(@ForAll long seed) {
        var random = new Random(seed);
        List<BitSet> shares = new ArrayList<>();
        for (int round = 0; round < 5; round++) {
            int partitions = 1 + random.nextInt(random.nextBoolean() ? 5 : 60);
            List<BitSet> before = new ArrayList<>(
                    shares.stream().filter(share -> random.nextInt(4) > 0).toList());
            before.addAll(newcomers(1 + random.nextInt(random.nextBoolean() ? 3 : 40)));
            List<BitSet> untouched =
                    before.stream().map(share -> (BitSet) share.clone()).toList();

            shares = ShareAssignor.assign(partitions, before);

            int each = shares.get(0).cardinality();
            IntSummaryStatistics sharers = sharers(partitions, shares);
            assertThat(before).isEqualTo(untouched);
            assertThat(each).isPositive();
            assertThat(shares)
                    .hasSameSizeAs(before)
                    .allMatch(share -> share.cardinality() == each && share.length() <= partitions);
            assertThat(sharers.getMin()).isGreaterThanOrEqualTo(Math.min(2, shares.size()));
            assertThat(sharers.getMax() - sharers.getMin()).isLessThanOrEqualTo(1);
            assertThat(sharers.getSum()).isLessThanOrEqualTo(2L * partitions + 4L * shares.size());
            assertThat(ShareAssignor.assign(partitions, shares)).isEqualTo(shares);
        }
    }

    @Property(tries = 300, seed = "2")
    void whenAMemberComesOrGoesTheOthersKeepTheirPartitions(@ForAll long seed) {
        var random = new Random(seed);
        int partitions = 1 + random.nextInt(80);
        int members = 2 + random.nextInt(40);
        List<BitSet> shares = ShareAssignor.assign(partitions, newcomers(members));
        int each = shares.get(0).cardinality();

        List<BitSet> more = new ArrayList<>(shares);
        more.add(new BitSet());
        List<BitSet> afterJoin = ShareAssignor.assign(partitions, more);
        int surplus = members * (each - afterJoin.get(0).cardinality());
        // Where the shares shrink, a member may hold no partition that can spare it, and another must take its place.
        assertThat(taken(more, afterJoin)).isBetween(surplus, 2 * surplus);

        List<BitSet> fewer = new ArrayList<>(shares);
        fewer.remove(random.nextInt(members));
        assertThat(taken(fewer, ShareAssignor.assign(partitions, fewer))).isLessThanOrEqualTo(each);
    }

    private static List<BitSet> newcomers(int count) {
        return Stream.generate(BitSet::new).limit(count).toList();
    }

    private static IntSummaryStatistics sharers(int partitions, List<BitSet> shares) {
        return IntStream.range(0, partitions)
                .map(index ->
                        (int) shares.stream().filter(share -> share.get(index)).count())
                .summaryStatistics();
    }

    private static int taken(List<BitSet> before, List<BitSet> after) {
        return IntStream.range(0, before.size())
                .map(i -> (int) before.get(i).stream()
                        .filter(index -> !after.get(i).get(index))
                        .count())
                .sum();
    }
}
