package io.rookery.coordinator.assignor;

import static org.assertj.core.api.Assertions.assertThat;

import io.rookery.coordinator.Topic;
import io.rookery.coordinator.format.Partitions;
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
        List<Partitions> shares = List.of();
        for (int round = 0; round < 4; round++) {
            List<Topic> topics = topics(random);
            List<Subscriber> members = members(1 + random.nextInt(8), () -> someOf(topics, random), shares);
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
        List<Topic> topics = topics(random);
        int size = 1 + random.nextInt(8);
        List<Partitions> before = uniform.assign(members(size, () -> topics, List.of()));

        List<Partitions> grown = uniform.assign(members(size + 1, () -> topics, before));
        List<Partitions> shrunk = uniform.assign(members(size, () -> topics, grown.subList(1, size + 1)));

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
        List<Topic> topics = topics(random);
        List<Subscriber> members = members(1 + random.nextInt(8), () -> someOf(topics, random), List.of());

        assertComplete(members, range.assign(members));
    }

    @Test
    void rangeCutsLikeTopicsAlike() {
        List<Topic> topics = List.of(topic(1, 5), topic(2, 5));

        List<Partitions> shares = range.assign(members(3, () -> topics, List.of()));

        assertThat(shares.stream()
                        .map(share -> share.byTopic((id, indexes) -> indexes).toString()))
                .containsExactly("[[0, 1], [0, 1]]", "[[2, 3], [2, 3]]", "[[4], [4]]");
    }

    @Test
    void uniformGivesANewcomerSomeOfEachTopic() {
        List<Topic> topics = List.of(topic(1, 4), topic(2, 4));

        Partitions newcomer =
                uniform.assign(members(2, () -> topics, List.of(allOf(topics)))).get(1);

        assertThat(newcomer.byTopic((id, indexes) -> indexes.size())).containsExactly(2, 2);
    }

    private static void assertComplete(List<Subscriber> members, List<Partitions> shares) {
        Partitions wanted = allOf(
                members.stream().flatMap(member -> member.topics().stream()).toList());
        assertThat(shares.stream()
                        .flatMap(share -> share.list().stream())
                        .sorted()
                        .toList())
                .isEqualTo(wanted.list());
        for (int member = 0; member < members.size(); member++) {
            assertThat(shares.get(member).minus(allOf(members.get(member).topics())))
                    .isEqualTo(Partitions.NONE);
        }
    }

    private static List<Subscriber> members(int count, Supplier<List<Topic>> topics, List<Partitions> previous) {
        return IntStream.range(0, count)
                .mapToObj(i -> new Subscriber(topics.get(), i < previous.size() ? previous.get(i) : Partitions.NONE))
                .toList();
    }

    private static List<Subscriber> again(List<Subscriber> members, List<Partitions> shares) {
        Iterator<Subscriber> same = members.iterator();
        return members(members.size(), () -> same.next().topics(), shares);
    }

    private static List<Topic> topics(Random random) {
        return IntStream.rangeClosed(1, 1 + random.nextInt(5))
                .mapToObj(number -> topic(number, 1 + random.nextInt(12)))
                .toList();
    }

    private static List<Topic> someOf(List<Topic> topics, Random random) {
        return topics.stream().filter(topic -> random.nextInt(3) > 0).toList();
    }

    private static Topic topic(int number, int partitions) {
        return new Topic("t" + number, new Uuid(1, number), partitions);
    }

    private static Partitions allOf(List<Topic> topics) {
        return Partitions.union(topics.stream()
                .map(topic -> Partitions.of(
                        topic.id(),
                        IntStream.range(0, topic.partitionCount()).boxed().toList()))
                .toList());
    }
}
