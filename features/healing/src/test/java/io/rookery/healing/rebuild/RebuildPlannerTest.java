package io.rookery.healing.rebuild;

import static org.assertj.core.api.Assertions.assertThat;

import io.rookery.api.metadata.InternalTopics;
import io.rookery.controller.healing.ClusterFacts;
import io.rookery.controller.healing.PartitionFacts;
import io.rookery.healing.loop.DiskFacts;
import io.rookery.healing.loop.HealingDecision;
import io.rookery.protocol.TopicPartition;
import io.rookery.protocol.Uuid;
import io.rookery.registry.cluster.BrokerInfo;
import io.rookery.registry.cluster.HealingState;
import io.rookery.registry.cluster.LiveBroker;
import io.rookery.registry.topics.ReassignmentOwner;
import io.rookery.registry.topics.ReplicaAssignment;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Random;
import java.util.Set;
import java.util.TreeMap;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import org.junit.jupiter.api.Test;

class RebuildPlannerTest {
    private static final long DISK_BYTES = 10_000;

    /** A cluster under construction. A broker that is not added to it is gone, and has been for long enough. */
    private static final class Sketch {
        final Map<Integer, LiveBroker> brokers = new TreeMap<>();
        final Map<Integer, String> racks = new TreeMap<>();
        final Map<Integer, Long> usable = new HashMap<>();
        final Set<Integer> drained = new HashSet<>();
        final Set<Integer> silent = new HashSet<>();
        final Set<TopicPartition> damaged = new HashSet<>();
        final List<PartitionFacts> partitions = new ArrayList<>();
        final Map<TopicPartition, Long> sizes = new HashMap<>();
        int maxPartitions = 20;

        Sketch running(int... ids) {
            for (int id : ids) {
                brokers.put(
                        id,
                        new LiveBroker(
                                new BrokerInfo(id, List.of(), Optional.ofNullable(racks.get(id)), Optional.empty()),
                                1));
            }
            return this;
        }

        /** One letter for each broker, from broker 1 on. Call it first. */
        Sketch racks(String letters) {
            IntStream.range(0, letters.length())
                    .forEach(index -> racks.put(index + 1, letters.substring(index, index + 1)));
            return this;
        }

        Sketch partition(String topic, long bytes, Integer... replicas) {
            return partition(
                    topic,
                    bytes,
                    ReplicaAssignment.of(List.of(replicas)),
                    Stream.of(replicas).filter(brokers::containsKey).toList());
        }

        Sketch partition(String topic, long bytes, ReplicaAssignment assignment, List<Integer> isr) {
            var id = new TopicPartition(topic, 0);
            sizes.put(id, bytes);
            partitions.add(new PartitionFacts(
                    id,
                    Uuid.ZERO,
                    assignment,
                    isr.isEmpty() ? -1 : isr.get(0),
                    isr,
                    Set.copyOf(isr),
                    assignment.replicas().stream()
                            .filter(broker -> !brokers.containsKey(broker))
                            .toList()));
            return this;
        }

        long usable(int broker) {
            return usable.getOrDefault(broker, DISK_BYTES);
        }

        HealingDecision decide() {
            var cluster = new ClusterFacts(
                    1, brokers, Set.of(), new HealingState(Optional.empty(), drained, racks), partitions);
            Map<Integer, List<DiskFacts.Directory>> disks = new HashMap<>();
            brokers.keySet().stream()
                    .filter(broker -> !silent.contains(broker))
                    .forEach(broker -> disks.put(
                            broker,
                            List.of(new DiskFacts.Directory(
                                    DISK_BYTES,
                                    usable(broker),
                                    usable(broker) == 0,
                                    partitions.stream()
                                            .filter(partition -> partition
                                                    .assignment()
                                                    .replicas()
                                                    .contains(broker))
                                            .collect(Collectors.toMap(
                                                    PartitionFacts::id,
                                                    partition -> partition.isr().contains(broker)
                                                            ? sizes.get(partition.id())
                                                            : 0L))))));
            var limits = new RebuildLimits(maxPartitions, 3, 10);
            return new RebuildPlanner(cluster, new DiskFacts(disks), damaged, limits)
                    .plan(
                            partitions.stream()
                                    .filter(partition -> !partition.offline().isEmpty())
                                    .collect(Collectors.toMap(PartitionFacts::id, PartitionFacts::offline)),
                            limits.wideFailure(cluster),
                            HealingDecision.NEVER);
        }

        /** Each reads as "orders [4, 2, 3]". */
        List<String> actions() {
            return decide().actions().stream()
                    .map(action -> action.partition().id().topic() + " "
                            + (action.isCancellation() ? "cancelled" : action.target()))
                    .toList();
        }

        String onlyHold() {
            assertThat(actions()).isEmpty();
            assertThat(decide().holds()).hasSize(1);
            return decide().holds().get(0).reason();
        }
    }

    private static ReplicaAssignment rebuilding(List<Integer> origin, Integer... target) {
        ReplicaAssignment before = ReplicaAssignment.of(origin);
        return before.reassigningTo(List.of(target)).ownedBy(ReassignmentOwner.REBUILD, before);
    }

    @Test
    void theFewestCopiesGoFirstThenInternalTopicsThenTheSmallest() {
        var sketch = new Sketch()
                .running(2, 3, 4)
                .partition("large", 900, 1, 2, 3)
                .partition("small", 1, 1, 2, 3)
                .partition(InternalTopics.OFFSETS, 500, 1, 2, 3)
                .partition("pair", 999, 1, 2);
        sketch.maxPartitions = 3;
        assertThat(sketch.actions())
                .map(action -> action.split(" ")[0])
                .containsExactly("pair", InternalTopics.OFFSETS, "small");
    }

    @Test
    void aRebuildThatCopiesTakesASlotAndOneWithoutALeaderDoesNot() {
        var sketch = new Sketch()
                .running(2, 3, 4)
                .partition("leaderless", 1, rebuilding(List.of(1, 2, 3), 4, 2, 3), List.of())
                .partition("next", 1, 1, 2, 3);
        sketch.maxPartitions = 1;
        assertThat(sketch.actions()).containsExactly("next [4, 2, 3]");
        assertThat(sketch.partition("copying", 1, rebuilding(List.of(1, 2, 3), 4, 2, 3), List.of(2, 3))
                        .actions())
                .isEmpty();
    }

    @Test
    void theRackOutweighsTheLoadAndIsNotGivenUpForRoom() {
        var sketch = new Sketch()
                .racks("abcba")
                .running(2, 3, 4, 5)
                .partition("orders", 1, 1, 2, 3)
                .partition("other", 1, 5);
        assertThat(sketch.actions()).containsExactly("orders [5, 2, 3]");
        sketch.usable.put(5, 1000L);
        assertThat(sketch.onlyHold()).contains("less than 10% of a disk free on the brokers [5]");
    }

    @Test
    void whatOtherReassignmentsHaveYetToCopyCountsAgainstTheRoom() {
        var sketch = new Sketch().running(2, 3, 4).partition("orders", 5000, 1, 2, 3);
        assertThat(sketch.actions()).hasSize(1);
        assertThat(sketch.partition(
                                "moving", 5000, ReplicaAssignment.of(List.of(2)).reassigningTo(List.of(4)), List.of(2))
                        .onlyHold())
                .contains("disk");
    }

    @Test
    void nothingIsGuessedOfABrokerThatDoesNotAnswer() {
        for (int broker : List.of(2, 4)) {
            var sketch = new Sketch().running(2, 3, 4).partition("orders", 1, 1, 2, 3);
            sketch.silent.add(broker);
            assertThat(sketch.onlyHold()).contains("[" + broker + "] have not told");
        }
    }

    @Test
    void aDrainedBrokerIsTheLastResort() {
        var sketch = new Sketch().running(2, 3, 4).partition("orders", 1, 1, 2, 3);
        sketch.drained.add(4);
        assertThat(sketch.actions()).containsExactly("orders [4, 2, 3]");
        assertThat(sketch.running(5).partition("other", 1, 5).actions()).containsExactly("orders [5, 2, 3]");
    }

    @Test
    void wideFailuresAreLeftToAPerson() {
        assertThat(new Sketch().running(3, 4, 5).partition("orders", 1, 1, 2, 3).onlyHold())
                .contains("Too many brokers are gone at once: [1, 2]");
        assertThat(new Sketch()
                        .running(3, 4, 5, 6)
                        .partition("orders", 1, 1, 2, 3)
                        .actions())
                .containsExactly("orders [4, 5, 3]");
        assertThat(new Sketch()
                        .running(IntStream.range(5, 50).toArray())
                        .partition("orders", 1, 1, 2, 3, 4, 5)
                        .onlyHold())
                .contains("Too many");
        assertThat(new Sketch()
                        .racks("aabbcc")
                        .running(3, 4, 5, 6)
                        .partition("orders", 1, 1, 2, 3)
                        .onlyHold())
                .contains("rack 'a'");
        assertThat(new Sketch()
                        .racks("abcd")
                        .running(2, 3, 4)
                        .partition("orders", 1, 1, 2, 3)
                        .actions())
                .hasSize(1);
    }

    @Test
    void aReplicaThatMayBeTheOnlyGoodCopyStays() {
        assertThat(new Sketch().running(2, 3, 4).partition("orders", 1, 1).onlyHold())
                .contains("no leader");
        var sketch = new Sketch().running(2, 3, 4).partition("orders", 1, 1, 2);
        sketch.damaged.add(new TopicPartition("orders", 0));
        assertThat(sketch.onlyHold()).contains("damaged");
    }

    @Test
    void withoutASpareBrokerItSaysSo() {
        assertThat(new Sketch().running(2, 3).partition("orders", 1, 1, 2, 3).onlyHold())
                .contains("Add a broker");
    }

    @Test
    void aReturnDropsOnlyAnUnfinishedCopyAndOnlyIfTheBrokerIsNotDrained() {
        ReplicaAssignment running = rebuilding(List.of(1, 2, 3), 4, 2, 3);
        assertThat(new Sketch()
                        .running(1, 2, 3, 4)
                        .partition("orders", 1, running, List.of(2, 4))
                        .actions())
                .isEmpty();
        var sketch = new Sketch().running(1, 2, 3, 4).partition("orders", 1, running, List.of(2, 3));
        assertThat(sketch.actions()).containsExactly("orders cancelled");
        sketch.drained.add(1);
        assertThat(sketch.actions()).isEmpty();
    }

    @Test
    void ofTwoCopiesOneGoesWhenOneBrokerReturns() {
        assertThat(new Sketch()
                        .running(2, 3, 4, 5)
                        .partition("orders", 1, rebuilding(List.of(1, 2, 3), 4, 5, 3), List.of(3, 5))
                        .actions())
                .containsExactly("orders [2, 5, 3]");
    }

    @Test
    void theCopyThatGoesIsTheOneInTheRackOfTheBrokerThatReturns() {
        assertThat(new Sketch()
                        .racks("abcab")
                        .running(2, 3, 4, 5)
                        .partition("orders", 1, rebuilding(List.of(1, 2, 3), 4, 5, 3), List.of(3))
                        .actions())
                .containsExactly("orders [4, 2, 3]");
    }

    @Test
    void aCopyWhoseOwnBrokerIsLostOrFullGivesWay() {
        ReplicaAssignment running = rebuilding(List.of(1, 2, 3), 4, 2, 3);
        assertThat(new Sketch()
                        .running(2, 3, 5, 6)
                        .partition("orders", 1, running, List.of(2, 3))
                        .actions())
                .containsExactly("orders [5, 2, 3]");
        var sketch = new Sketch().running(2, 3, 4).partition("orders", 1, running, List.of(2, 3));
        sketch.usable.put(4, 0L);
        assertThat(sketch.actions()).containsExactly("orders cancelled");
    }

    @Test
    void theGrowthOfAProvisionalPartitionDoesNotWaitForALostBroker() {
        assertThat(new Sketch()
                        .running(2, 3, 4)
                        .partition(
                                "orders",
                                1,
                                ReplicaAssignment.byDefault(List.of(1, 2)).growingTo(List.of(1, 2, 3)),
                                List.of(2, 3))
                        .actions())
                .containsExactly("orders [4, 2, 3]");
    }

    @Property(tries = 500, seed = "17")
    void everyRebuildReplacesOnlyWhatIsLostWithinTheLimits(@ForAll long seed) {
        var random = new Random(seed);
        var sketch = new Sketch();
        List<Integer> all = IntStream.rangeClosed(1, 4 + random.nextInt(6))
                .boxed()
                .collect(Collectors.toCollection(ArrayList::new));
        all.forEach(broker -> {
            sketch.racks.put(broker, "rack" + random.nextInt(4));
            sketch.usable.put(broker, 1 + (long) random.nextInt((int) DISK_BYTES));
        });
        sketch.running(all.stream()
                .skip(1 + random.nextInt(2))
                .mapToInt(broker -> broker)
                .toArray());
        sketch.maxPartitions = 1 + random.nextInt(10);
        for (int index = 0; index < 20; index++) {
            Collections.shuffle(all, random);
            ReplicaAssignment settled = ReplicaAssignment.of(List.copyOf(all.subList(0, 1 + random.nextInt(3))));
            sketch.partition(
                    "t" + index,
                    random.nextInt(2000),
                    random.nextInt(5) == 0 ? settled.reassigningTo(List.copyOf(all.subList(1, 4))) : settled,
                    settled.replicas().stream()
                            .filter(sketch.brokers::containsKey)
                            .toList());
        }

        HealingDecision decision = sketch.decide();

        Map<Integer, Long> taken = new HashMap<>();
        assertThat(decision.actions())
                .hasSizeLessThanOrEqualTo(sketch.maxPartitions)
                .allSatisfy(action -> {
                    PartitionFacts partition = action.partition();
                    assertThat(partition.hasLeader()).isTrue();
                    assertThat(partition.assignment().isReassigning()).isFalse();
                    assertThat(action.target())
                            .doesNotHaveDuplicates()
                            .hasSameSizeAs(partition.assignment().replicas())
                            .containsAll(partition.isr());
                    action.target().stream()
                            .filter(broker -> !partition.assignment().replicas().contains(broker))
                            .forEach(broker -> taken.merge(broker, sketch.sizes.get(partition.id()), Long::sum));
                });
        assertThat(sketch.brokers.keySet()).containsAll(taken.keySet());
        taken.forEach(
                (broker, bytes) -> assertThat(sketch.usable(broker) - bytes).isGreaterThanOrEqualTo(DISK_BYTES / 10));
        if (decision.actions().size() < sketch.maxPartitions) {
            assertThat(Stream.concat(
                            decision.actions().stream()
                                    .map(action -> action.partition().id()),
                            decision.holds().stream().flatMap(hold -> hold.partitions().stream())))
                    .as("each is rebuilt, or has a reason")
                    .containsAll(sketch.partitions.stream()
                            .filter(partition -> !Collections.disjoint(
                                    partition.offline(), partition.assignment().target()))
                            .map(PartitionFacts::id)
                            .toList());
        }
    }
}
