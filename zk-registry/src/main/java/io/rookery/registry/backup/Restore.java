package io.rookery.registry.backup;

import static java.util.concurrent.CompletableFuture.completedFuture;

import io.rookery.protocol.TopicPartition;
import io.rookery.registry.BatchWriter;
import io.rookery.registry.Registry;
import io.rookery.registry.RegistryException;
import io.rookery.registry.Znode;
import io.rookery.registry.ZnodeOperation;
import io.rookery.registry.ZnodePaths;
import io.rookery.registry.cluster.BrokerStore;
import io.rookery.registry.cluster.ClusterId;
import io.rookery.registry.cluster.ClusterStore;
import io.rookery.registry.cluster.LiveBroker;
import io.rookery.registry.cluster.ProducerIdStore;
import io.rookery.registry.topics.PartitionState;
import io.rookery.registry.topics.TopicStore;
import io.rookery.runtime.Quoting;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.Optional;
import java.util.TreeMap;
import java.util.concurrent.CompletionStage;
import java.util.function.Function;
import java.util.function.ToLongFunction;
import java.util.stream.Stream;

/** Makes an empty or stale ZooKeeper hold what a copy does. It can be repeated if it is interrupted. */
public final class Restore {
    /**
     * What a restore would do.
     *
     * @param droppedTopics those that ZooKeeper has and the copy lacks
     */
    public record Plan(ZooKeeperStatus status, List<String> droppedTopics, List<Integer> kafkaBrokers) {}

    // The cluster may have gone on after the copy, so each counter leaps further than it can have risen since. The leap
    // grows with the copy's age, which keeps a second restore from the same copy above the first.
    private static final int EPOCH_LEAP = 1000;
    private static final int UNSEEN_CONTROLLERS = 10;
    private static final int EPOCHS_PER_SECOND = 10;
    private static final int LONGEST_EPOCH_LEAP = 500_000_000;
    private static final long PRODUCER_IDS_PER_EPOCH = 100_000;
    private static final int BROKER_ID_LEAP = 100;

    // Besides what a copy holds: states, registrations, the controller's node and requests to it.
    private static final List<String> REPLACED = Stream.concat(
                    Stream.of("/admin", "/brokers", ZnodePaths.DELEGATION, ZnodePaths.CONTROLLER),
                    CopiedZnodes.TOPS.stream()
                            .filter(top -> ZnodePaths.parent(top).equals("/")))
            .toList();

    private final Registry registry;
    private final BatchWriter writer;
    private final MetadataCopy copy;

    public Restore(Registry registry, MetadataCopy copy) {
        this.registry = registry;
        this.writer = BatchWriter.unfenced(registry);
        this.copy = copy;
    }

    /** Changes nothing. */
    public CompletionStage<Plan> plan() {
        return copy.compareWith(registry)
                .thenCompose(status -> new TopicStore(registry)
                        .readNames(null)
                        .thenCombine(
                                new BrokerStore(registry).readLive(null),
                                (topics, brokers) -> new Plan(
                                        status,
                                        topics.stream()
                                                .filter(topic -> copy.node(ZnodePaths.topic(topic))
                                                        .isEmpty())
                                                .toList(),
                                        brokers.stream()
                                                .filter(LiveBroker::isKafka)
                                                .map(LiveBroker::id)
                                                .toList())));
    }

    /** The first write makes every running broker let go of this ZooKeeper, and keeps others from starting on it. */
    public CompletionStage<Void> run(long nowMillis) {
        return scan().thenCompose(before -> {
            int leap = (int) Math.min(
                    LONGEST_EPOCH_LEAP,
                    EPOCH_LEAP + Math.max(0, nowMillis - copy.savedMillis()) * EPOCHS_PER_SECOND / 1000);
            // A partition may have lost its state since the copy, and its leader epoch has then leapt too.
            long controllerEpoch =
                    UNSEEN_CONTROLLERS + highest(before, ZnodePaths.CONTROLLER_EPOCH, ClusterStore::controllerEpoch);
            int leaderEpoch = Math.addExact(
                    leap,
                    PartitionState.leaderEpochAfterLoss(highestLeaderEpoch(before), Math.toIntExact(controllerEpoch)));
            long generation = Math.max(
                    nowMillis,
                    1
                            + highest(
                                    before,
                                    ZnodePaths.CLUSTER_ID,
                                    node -> ClusterId.of(node).generation()));
            Function<Boolean, String> record = finished -> new ClusterId(
                            copy.cluster().id(),
                            Optional.of(new ClusterId.RestoreRecord(generation, finished, copy.version(), leaderEpoch)))
                    .toJson();
            NavigableMap<String, String> wanted = wanted(before, leap, leaderEpoch);
            wanted.put(ZnodePaths.CLUSTER_ID, record.apply(false));
            return putClusterId(record.apply(false))
                    .thenCompose(begun -> converge(wanted, 1))
                    .thenCompose(written -> skipBrokerIds())
                    .thenCompose(skipped -> putClusterId(record.apply(true)));
        });
    }

    private NavigableMap<String, String> wanted(Map<String, Znode> before, int leap, int leaderEpoch) {
        NavigableMap<String, String> wanted = new TreeMap<>();
        ZnodePaths.BASE.stream()
                .filter(path -> REPLACED.stream().anyMatch(top -> ZnodePaths.isWithin(path, top)))
                .forEach(path -> wanted.put(path, ""));
        copy.nodes().values().stream()
                .filter(node -> CopiedZnodes.includes(node.path()))
                .forEach(node -> wanted.put(node.path(), node.text()));
        int controllerEpoch =
                Math.toIntExact(leap + highest(before, ZnodePaths.CONTROLLER_EPOCH, ClusterStore::controllerEpoch));
        wanted.put(ZnodePaths.CONTROLLER_EPOCH, Integer.toString(controllerEpoch));
        long producerId =
                highest(before, ZnodePaths.PRODUCER_ID_BLOCK, node -> ProducerIdStore.nextId(Optional.of(node)));
        wanted.put(
                ZnodePaths.PRODUCER_ID_BLOCK, ProducerIdStore.blockJson(0, producerId + leap * PRODUCER_IDS_PER_EPOCH));
        Stream.concat(
                        copy.brokers().stream(),
                        copy.topics().values().stream()
                                .flatMap(layout -> layout.partitions().values().stream())
                                .flatMap(assignment -> assignment.replicas().stream()))
                .forEach(broker -> wanted.put(AwaitedBrokers.path(broker), ""));
        var states = new RestoredStates(leaderEpoch, controllerEpoch);
        copy.topics().forEach((topic, layout) -> {
            // Kafka does not read this folder's text. It lets a merge tell whose assignment is newer.
            wanted.put(ZnodePaths.partitions(topic), copy.assignedAt(topic).toJson());
            layout.partitions()
                    .forEach((index, assignment) ->
                            wanted.putAll(states.nodes(new TopicPartition(topic, index), assignment)));
        });
        List.copyOf(wanted.keySet())
                .forEach(path -> ZnodePaths.ancestors(path).forEach(ancestor -> wanted.putIfAbsent(ancestor, "")));
        return wanted;
    }

    private int highestLeaderEpoch(Map<String, Znode> before) {
        long restored = highest(
                before,
                ZnodePaths.CLUSTER_ID,
                node -> ClusterId.of(node)
                        .restore()
                        .map(ClusterId.RestoreRecord::leaderEpoch)
                        .orElse(0));
        return (int) Math.max(
                restored, Math.max(copy.highestLeaderEpoch(), MetadataCopy.highestLeaderEpoch(before.values())));
    }

    private long highest(Map<String, Znode> before, String path, ToLongFunction<Znode> counter) {
        return Stream.concat(copy.node(path).stream(), Stream.ofNullable(before.get(path)))
                .mapToLong(counter)
                .max()
                .orElse(0);
    }

    // A lost reply makes a write look refused, so only a scan that finds nothing to change ends it.
    private CompletionStage<Void> converge(NavigableMap<String, String> wanted, int round) {
        return scan().thenCompose(found -> {
            List<ZnodeOperation> changes = new ArrayList<>();
            found.descendingKeySet().stream()
                    .filter(path -> !wanted.containsKey(path))
                    .forEach(path -> changes.add(ZnodeOperation.delete(path, ZnodeOperation.ANY_VERSION)));
            wanted.forEach((path, text) -> {
                Optional<Znode> current = Optional.ofNullable(found.get(path));
                if (!current.map(Znode::text).equals(Optional.of(text))) {
                    changes.add(ZnodeOperation.put(path, text, current));
                }
            });
            if (changes.isEmpty()) {
                return completedFuture(null);
            }
            if (round > BatchWriter.MAX_ROUNDS) {
                throw new RegistryException("Something keeps changing %s. Stop every broker, and restore again."
                        .formatted(Quoting.quote(changes.get(0).path())));
            }
            return writer.write(changes.stream().map(List::of).toList())
                    .thenCompose(applied -> converge(wanted, round + 1));
        });
    }

    private CompletionStage<NavigableMap<String, Znode>> scan() {
        return new ZnodeScan(registry).trees(REPLACED, path -> true, path -> true);
    }

    // A generated broker id is the version of this node. A cluster that has never generated one needs no leap.
    private CompletionStage<Void> skipBrokerIds() {
        int used = copy.node(ZnodePaths.BROKER_SEQUENCE).map(Znode::version).orElse(0);
        int wanted = used == 0 ? 0 : used + BROKER_ID_LEAP;
        List<ZnodeOperation> step =
                List.of(ZnodeOperation.set(ZnodePaths.BROKER_SEQUENCE, "", ZnodeOperation.ANY_VERSION));
        return registry.read(ZnodePaths.BROKER_SEQUENCE)
                .thenCompose(node -> writer.write(Collections.nCopies(
                                Math.max(0, wanted - node.orElseThrow().version()), step))
                        .thenAccept(applied -> {}));
    }

    private CompletionStage<Void> putClusterId(String json) {
        return writer.createMissing(List.of(ZnodePaths.CLUSTER), "")
                .thenCompose(created -> writer.converge(
                        List.of(ZnodePaths.CLUSTER_ID),
                        path -> registry.read(path).thenApply(node -> List.of(ZnodeOperation.put(path, json, node)))));
    }
}
