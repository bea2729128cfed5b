package io.rookery.coordinator.assignor;

import static org.assertj.core.api.Assertions.assertThat;

import io.rookery.coordinator.TopicMetadata;
import io.rookery.coordinator.format.PartitionSet;
import io.rookery.protocol.Uuid;
import java.util.Iterator;
import java.util.List;
import java.util.Random;
import java.util.function.Supplier;
import java.util.stream.IntStream;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import org.junit.jupiter.api.Test;

class AssignorsTest {
    private final Assignor uniform = Assignor.named("uniform");
    private final Assignor range = Assignor.named("range");

    @Property(tries = 300, seed = "1")
    void uniformStaysCompleteAndBalancedThroughChanges(@ForAll long seed) {
        var random = new Random(seed);
        List<PartitionSet> shares = List.of();
        for (int round = 0; round < 4; round++) {
            List<TopicMetadata> topics = topics(random);
            List<MemberSubscription> members = members(1 + random.nextInt(8), () -> someOf(topics, random), shares);
            shares = uniform.assign(members);

            assertComplete(members, shares);
            for (int giver = 0; giver < members.size(); giver++) {
                for (int taker = 0; taker < members.size(); taker++) {
                    if (shares.get(giver).list().size()
                            > shares.get(taker).list().size() + 1) {
                        assertThat(shares.get(giver)
                                        .overlaps(allOf(members.get(taker).topics())))
                                .isFalse();
                    }
                }
            }
            assertThat(uniform.assign(again(members, shares))).isEqualTo(shares);
        }
    }

    @Property(tries = 300, seed = "2")
    void uniformMovesOnlyWhatANewcomerNeedsAndNothingWhenOneLeaves(@ForAll long seed) {
        var random = new Random(seed);
        List<TopicMetadata> topics = topics(random);
        int size = 1 + random.nextInt(8);
        List<PartitionSet> before = uniform.assign(members(size, () -> topics, List.of()));

        List<PartitionSet> grown = uniform.assign(members(size + 1, () -> topics, before));
        List<PartitionSet> shrunk = uniform.assign(members(size, () -> topics, grown.subList(1, size + 1)));

        assertThat(grown.get(size).list()).hasSize(allOf(topics).list().size() / (size + 1));
        for (int member = 0; member < size; member++) {
            assertThat(before.get(member).list()).containsAll(grown.get(member).list());
            assertThat(shrunk.get(member).list())
                    .containsAll(grown.get(member + 1).list());
        }
    }

    @Property(tries = 200, seed = "3")
    void rangeIsComplete(@ForAll long seed) {
        var random = new Random(seed);
        List<TopicMetadata> topics = topics(random);
        List<MemberSubscription> members = members(1 + random.nextInt(8), () -> someOf(topics, random), List.of());

        assertComplete(members, range.assign(members));
    }

    @Test
    void rangeCutsLikeTopicsAlike() {
        List<TopicMetadata> topics = List.of(topic(1, 5), topic(2, 5));

        List<PartitionSet> shares = range.assign(members(3, () -> topics, List.of()));

        assertThat(shares.stream()
                        .map(share -> share.byTopic((id, indexes) -> indexes).toString()))
                .containsExactly("[[0, 1], [0, 1]]", "[[2, 3], [2, 3]]", "[[4], [4]]");
    }

    @Test
    void uniformGivesANewcomerSomeOfEachTopic() {
        List<TopicMetadata> topics = List.of(topic(1, 4), topic(2, 4));

        PartitionSet newcomer =
                uniform.assign(members(2, () -> topics, List.of(allOf(topics)))).get(1);

        assertThat(newcomer.byTopic((id, indexes) -> indexes.size())).containsExactly(2, 2);
    }

    private static void assertComplete(List<MemberSubscription> members, List<PartitionSet> shares) {
        PartitionSet wanted = allOf(
                members.stream().flatMap(member -> member.topics().stream()).toList());
        assertThat(shares.stream()
                        .flatMap(share -> share.list().stream())
                        .sorted()
                        .toList())
                .isEqualTo(wanted.list());
        for (int member = 0; member < members.size(); member++) {
            assertThat(shares.get(member).minus(allOf(members.get(member).topics())))
                    .isEqualTo(PartitionSet.NONE);
        }
    }

    private static List<MemberSubscription> members(
            int count, Supplier<List<TopicMetadata>> topics, List<PartitionSet> previous) {
        return IntStream.range(0, count)
                .mapToObj(i ->
                        new MemberSubscription(topics.get(), i < previous.size() ? previous.get(i) : PartitionSet.NONE))
                .toList();
    }

    private static List<MemberSubscription> again(List<MemberSubscription> members, List<PartitionSet> shares) {
        Iterator<MemberSubscription> same = members.iterator();
        return members(members.size(), () -> same.next().topics(), shares);
    }

    private static List<TopicMetadata> topics(Random random) {
        return IntStream.rangeClosed(1, 1 + random.nextInt(5))
                .mapToObj(number -> topic(number, 1 + random.nextInt(12)))
                .toList();
    }

    private static List<TopicMetadata> someOf(List<TopicMetadata> topics, Random random) {
        return topics.stream().filter(topic -> random.nextInt(3) > 0).toList();
    }

    private static TopicMetadata topic(int number, int partitions) {
        return new TopicMetadata("t" + number, new Uuid(1, number), partitions);
    }

    private static PartitionSet allOf(List<TopicMetadata> topics) {
        return PartitionSet.union(topics.stream()
                .map(topic -> PartitionSet.of(
                        topic.id(),
                        IntStream.range(0, topic.partitionCount()).boxed().toList()))
                .toList());
    }
}
