package io.rookery.replication.follower;

import io.rookery.protocol.FetchKey;
import io.rookery.protocol.TopicPartition;
import io.rookery.protocol.Uuid;
import io.rookery.protocol.message.FetchRequest;
import io.rookery.protocol.message.FetchResponse;
import java.util.Collection;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** A follower's side of a fetch session: after the first request, it names only what has changed. */
final class FollowerSession {
    private static final int VERSION = 17;
    private static final int VERSION_WITH_NAMES = 12;

    private final int brokerId;
    private final FollowerConfig config;
    private final Map<TopicPartition, PartitionFetchState> partitions = new LinkedHashMap<>();
    private final Map<FetchKey, PartitionFetchState> byKey = new HashMap<>();
    private final Set<PartitionFetchState> changed = new LinkedHashSet<>();
    private final Set<FetchKey> forgotten = new LinkedHashSet<>();
    private boolean byId = true;
    private int id;
    private int epoch;

    FollowerSession(int brokerId, FollowerConfig config) {
        this.brokerId = brokerId;
        this.config = config;
    }

    boolean isEmpty() {
        return partitions.isEmpty();
    }

    /** Not while a request is in flight, so that each answer meets the partition that it was asked for. */
    void add(PartitionFetchState partition) {
        partitions.put(partition.replica().id(), partition);
        if (byId && !partition.hasTopicId()) {
            reset();
        } else {
            byKey.put(partition.key(byId), partition);
            forgotten.remove(partition.key(byId));
            changed.add(partition);
        }
    }

    /** A leader that has yet to be told to forget the partition would answer for it only once it changes. */
    void addExpectingAnswer(PartitionFetchState partition) {
        if (forgotten.contains(partition.key(byId))) {
            reset();
        }
        add(partition);
    }

    boolean contains(PartitionFetchState partition) {
        return partition.equals(partitions.get(partition.replica().id()));
    }

    void remove(TopicPartition partition) {
        PartitionFetchState removed = partitions.remove(partition);
        if (removed != null) {
            byKey.remove(removed.key(byId));
            changed.remove(removed);
            forgotten.add(removed.key(byId));
        }
    }

    /** Null if the partition has been removed since it was asked for. */
    @Nullable
    PartitionFetchState find(FetchKey key) {
        return byKey.get(key);
    }

    /** Its log has changed. It also goes to the back of a full request, so that it cannot starve the others. */
    void moved(PartitionFetchState partition) {
        if (partitions.remove(partition.replica().id(), partition)) {
            partitions.put(partition.replica().id(), partition);
            changed.add(partition);
        }
    }

    /** The next request is a full one, which also closes the session that the leader may still have. */
    void reset() {
        epoch = 0;
    }

    void answered(FetchResponse response) {
        id = response.sessionId();
        epoch = id == 0 ? 0 : Math.max(1, epoch + 1);
    }

    /** The version of the request that was last built. */
    int version() {
        return byId ? VERSION : VERSION_WITH_NAMES;
    }

    Collection<PartitionFetchState> namedInNextRequest() {
        return epoch == 0 ? partitions.values() : changed;
    }

    FetchRequest nextRequest(long brokerEpoch, long maxWaitMillis) {
        if (epoch == 0) {
            startOver();
        }
        FetchRequest request = FetchRequest.builder()
                .replicaId(brokerId)
                .replicaState(new FetchRequest.ReplicaState(brokerId, brokerEpoch))
                .maxWaitMs((int) Math.min(config.maxWaitMillis(), maxWaitMillis))
                .minBytes(config.minBytes())
                .maxBytes(config.maxResponseBytes())
                .sessionId(id)
                .sessionEpoch(epoch)
                .topics(FetchKey.groupRuns(
                        changed,
                        partition -> partition.key(byId),
                        this::position,
                        (key, positions) -> new FetchRequest.Topic(key.topic(), key.topicId(), positions)))
                .forgottenTopicsData(FetchKey.groupRuns(
                        forgotten,
                        key -> key,
                        FetchKey::partition,
                        (key, indexes) -> new FetchRequest.ForgottenTopic(key.topic(), key.topicId(), indexes)))
                .build();
        // Not clear(), which costs as much as the largest size that the set ever had.
        changed.removeIf(partition -> true);
        forgotten.removeIf(key -> true);
        return request;
    }

    private void startOver() {
        byId = partitions.values().stream().allMatch(PartitionFetchState::hasTopicId);
        byKey.clear();
        changed.clear();
        forgotten.clear();
        for (PartitionFetchState partition : partitions.values()) {
            byKey.put(partition.key(byId), partition);
            changed.add(partition);
        }
    }

    private FetchRequest.Partition position(PartitionFetchState partition) {
        var log = partition.replica().log();
        return new FetchRequest.Partition(
                log.partition().partition(),
                partition.term().epoch(),
                log.endOffset(),
                log.latestEpoch(),
                Math.min(log.startOffset(), partition.storedStartOffset()),
                (int) Math.min(config.maxPartitionBytes(), partition.share()),
                Uuid.ZERO);
    }
}
