package io.rookery.broker.control;

import static java.util.Objects.requireNonNull;
import static java.util.concurrent.CompletableFuture.completedFuture;

import io.rookery.api.metadata.MetadataCache;
import io.rookery.log.Log;
import io.rookery.log.manager.LogManager;
import io.rookery.log.stray.StrayLog;
import io.rookery.protocol.ErrorCode;
import io.rookery.protocol.LeaderAndEpoch;
import io.rookery.protocol.TopicPartition;
import io.rookery.protocol.Uuid;
import io.rookery.registry.Registry;
import io.rookery.registry.topics.ReplicaRemoval;
import io.rookery.registry.topics.ReplicaRemovalStore;
import io.rookery.registry.topics.TopicLayout;
import io.rookery.registry.topics.TopicStore;
import io.rookery.replication.ReplicaManager;
import io.rookery.replication.StopReplicaCommand;
import io.rookery.replication.replica.Replica;
import io.rookery.runtime.Stages;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.concurrent.CompletionStage;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.BiPredicate;
import java.util.function.Function;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Deals with the logs for which this broker has no replica. Those that the controller has recorded as removed are deleted,
 * but if it has removed them unasked, only as far as their leaders have the records.
 * The others are set aside, if the controller's metadata and ZooKeeper agree that they are not wanted here. ZooKeeper is
 * read outside the control queue, so commands do not wait for it.
 */
record StrayLogReconciler(
        int brokerId,
        ControlQueue queue,
        MetadataCache metadata,
        LogManager logs,
        ReplicaManager replicas,
        Registry registry,
        LeaderComparison leaders) {
    private static final Logger LOG = LoggerFactory.getLogger(StrayLogReconciler.class);

    /** A log, and its replica's leader and epoch before ZooKeeper was read. Later ones overrule what was read. */
    private record Suspect(Log log, Optional<LeaderAndEpoch> term) {}

    /** What ZooKeeper has under a topic's name. A node that cannot be read may explain any log. */
    private record StoredTopic(Optional<TopicLayout> layout, boolean isLive, boolean isReadable) {
        boolean mayBe(Uuid topicId) {
            return !isReadable
                    || layout.filter(found -> found.id().isZero()
                                    || topicId.isZero()
                                    || found.id().equals(topicId))
                            .isPresent();
        }

        boolean mayAssign(Uuid topicId, int partition, int broker) {
            return mayBe(topicId)
                    && (!isReadable
                            || layout.map(found -> found.partitions().get(partition))
                                    .filter(assignment -> assignment.replicas().contains(broker))
                                    .isPresent());
        }
    }

    /** Call it in the queue, when the metadata is complete. */
    void sweep() {
        sweep(logs.partitions().stream().flatMap(id -> suspect(id).stream()).toList());
    }

    /** Acts on the controller's records alone, and clears them. */
    void sweepRemovals() {
        sweep(List.of());
    }

    private void sweep(List<Suspect> suspects) {
        var store = new ReplicaRemovalStore(registry);
        // The topics are read after the records, so a replica that is assigned here has been added again since.
        registry.catchUp()
                .thenCompose(current -> store.read(brokerId))
                .thenCompose(records -> readTopics(suspects, records)
                        .thenCompose(topics -> leaders.sharedEnds(unconfirmedLogs(records))
                                .thenCompose(ends ->
                                        queue.submit(() -> completedFuture(dispose(suspects, records, topics, ends))))))
                .thenCompose(store::clear)
                .exceptionally(failure -> {
                    LOG.warn(
                            "Keeping logs that may have been moved away: {}",
                            Stages.cause(failure).getMessage());
                    return null;
                });
    }

    private List<Log> unconfirmedLogs(List<ReplicaRemovalStore.Stored> records) {
        return records.stream()
                .map(ReplicaRemovalStore.Stored::removal)
                .flatMap(removal ->
                        removal.unconfirmed().stream().map(index -> new TopicPartition(removal.topic(), index)))
                .flatMap(id -> logs.find(id).stream())
                .toList();
    }

    private Optional<Suspect> suspect(TopicPartition id) {
        return logs.find(id)
                .filter(this::isDisowned)
                .map(log -> new Suspect(log, replicas.replicas().find(id).map(Replica::term)));
    }

    // An assignment that was edited by hand can leave out the only broker that is in sync.
    private boolean isDisowned(Log log) {
        return metadata.snapshot()
                .topic(log.partition().topic())
                .filter(topic -> topic.id().isZero()
                        || log.topicId().isZero()
                        || topic.id().equals(log.topicId()))
                .map(topic -> topic.partitions().get(log.partition().partition()))
                .filter(state ->
                        state.replicas().contains(brokerId) || state.isr().contains(brokerId))
                .isEmpty();
    }

    private CompletionStage<Function<String, StoredTopic>> readTopics(
            List<Suspect> suspects, List<ReplicaRemovalStore.Stored> records) {
        Map<String, StoredTopic> topics = new ConcurrentHashMap<>();
        return Stages.all(Stream.concat(
                                suspects.stream()
                                        .map(suspect ->
                                                suspect.log().partition().topic()),
                                records.stream().map(stored -> stored.removal().topic()))
                        .distinct()
                        .map(name -> readTopic(name).thenAccept(topic -> topics.put(name, topic)))
                        .toList())
                .thenApply(done -> name -> requireNonNull(topics.get(name)));
    }

    private CompletionStage<StoredTopic> readTopic(String name) {
        var store = new TopicStore(registry);
        return store.read(name, null)
                .thenCombine(store.isLive(name), (layout, isLive) -> new StoredTopic(layout, isLive, true))
                .exceptionally(unreadable -> new StoredTopic(Optional.empty(), true, false));
    }

    /** Returns the records that are done with. */
    private List<ReplicaRemovalStore.Stored> dispose(
            List<Suspect> suspects,
            List<ReplicaRemovalStore.Stored> records,
            Function<String, StoredTopic> topics,
            Map<Log, Long> sharedEnds) {
        Map<String, List<TopicPartition>> held = records.isEmpty()
                ? Map.of()
                : logs.partitions().stream().collect(Collectors.groupingBy(TopicPartition::topic));
        List<ReplicaRemovalStore.Stored> done = new ArrayList<>();
        for (ReplicaRemovalStore.Stored stored : records) {
            String name = stored.removal().topic();
            if (carryOut(stored.removal(), topics.apply(name), held.getOrDefault(name, List.of()), sharedEnds)) {
                done.add(stored);
            }
        }
        List<TopicPartition> unassigned = suspects.stream()
                .filter(suspect -> suspect(suspect.log().partition()).equals(Optional.of(suspect)))
                .map(Suspect::log)
                .filter(log -> !topics.apply(log.partition().topic())
                        .mayAssign(log.topicId(), log.partition().partition(), brokerId))
                .map(Log::partition)
                .toList();
        if (!unassigned.isEmpty()) {
            LOG.warn(
                    "Setting aside {} logs, such as {}: ZooKeeper has no replica for them on broker {}, and nothing shows that their records may be deleted. See `rookery stray list`.",
                    unassigned.size(),
                    unassigned.get(0),
                    brokerId);
            replicas.setAside(unassigned);
        }
        // A directory that is offline may hold more of what they name.
        return logs.isWhollyOnline() ? done : List.of();
    }

    /** Returns whether nothing is left to do. */
    private boolean carryOut(
            ReplicaRemoval removal, StoredTopic topic, List<TopicPartition> held, Map<Log, Long> sharedEnds) {
        // A deletion whose mark was taken back has not happened.
        boolean deleted = removal.topicDeleted() && !(topic.isLive() && topic.mayBe(removal.topicId()));
        Map<Integer, Integer> epochs = new TreeMap<>(removal.leaderEpochs());
        epochs.keySet().removeIf(partition -> topic.mayAssign(removal.topicId(), partition, brokerId));
        BiPredicate<Integer, Integer> movedAway =
                (partition, lastEpoch) -> lastEpoch <= epochs.getOrDefault(partition, Integer.MIN_VALUE);

        List<Log> removed = held.stream()
                .flatMap(id -> logs.find(id).stream())
                .filter(log -> log.topicId().equals(removal.topicId())
                        || (log.topicId().isZero() && log.endOffset() == 0))
                .filter(log -> deleted || movedAway.test(log.partition().partition(), log.latestEpoch()))
                .toList();
        // While the metadata lists the replica, older commands may follow, and would have it lead with an empty log.
        List<StopReplicaCommand> orders = removed.stream()
                .filter(this::isDisowned)
                .filter(log -> deleted
                        || !removal.unconfirmed().contains(log.partition().partition())
                        || keepWhatLeaderLacks(log, sharedEnds))
                .map(log -> new StopReplicaCommand(
                        log.partition(),
                        deleted
                                ? LeaderAndEpoch.NO_EPOCH
                                : epochs.getOrDefault(log.partition().partition(), 0),
                        true))
                .toList();
        if (!orders.isEmpty()) {
            LOG.info(
                    "Deleting {} logs of topic {}, which the controller has removed from broker {}",
                    orders.size(),
                    removal.topic(),
                    brokerId);
        }
        boolean stopped = !replicas.stop(orders).containsValue(ErrorCode.KAFKA_STORAGE_ERROR);
        for (StrayLog stray : logs.strays().all()) {
            boolean ofTopic = stray.restoreAs()
                    .map(StrayLog.Topic::id)
                    .orElse(stray.topicId())
                    .equals(removal.topicId());
            if (ofTopic
                    && (deleted
                            || (stray.cause() == StrayLog.Cause.UNASSIGNED
                                    && !removal.unconfirmed()
                                            .contains(stray.partition().partition())
                                    && movedAway.test(
                                            stray.partition().partition(),
                                            stray.offsets().lastEpoch())))) {
                logs.strays().delete(stray.path());
            }
        }
        return stopped && orders.size() == removed.size() && topic.isReadable();
    }

    /** Returns whether the rest may be deleted. A replica that has a role is left to the controller's order. */
    private boolean keepWhatLeaderLacks(Log log, Map<Log, Long> sharedEnds) {
        Long shared = log.startOffset() == log.endOffset() ? Long.valueOf(log.endOffset()) : sharedEnds.get(log);
        if (shared == null || replicas.replicas().find(log.partition()).isPresent()) {
            return false;
        }
        if (shared < log.endOffset()) {
            log.setAsideFrom(shared);
        }
        return true;
    }
}
