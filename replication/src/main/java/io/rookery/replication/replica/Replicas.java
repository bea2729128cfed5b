package io.rookery.replication.replica;

import io.rookery.protocol.ApiException;
import io.rookery.protocol.ErrorCode;
import io.rookery.protocol.LeaderAndEpoch;
import io.rookery.protocol.TopicPartition;
import java.util.Collection;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.function.Consumer;
import java.util.function.Predicate;

/** The replicas that a broker hosts, by partition. Any thread may ask. */
public final class Replicas {
    private final Map<TopicPartition, Replica> hosted = new ConcurrentHashMap<>();
    private final List<Consumer<Replica>> greeters = new CopyOnWriteArrayList<>();
    private final List<Consumer<Replica>> policyListeners = new CopyOnWriteArrayList<>();
    private final ClusterView cluster;
    private final Predicate<TopicPartition> isOffline;

    public Replicas(ClusterView cluster, Predicate<TopicPartition> isOffline) {
        this.cluster = cluster;
        this.isOffline = isOffline;
    }

    public Optional<Replica> find(TopicPartition id) {
        return Optional.ofNullable(hosted.get(id));
    }

    /** Throws the {@link ApiException} that tells a client why the replica is not here. */
    public Replica get(TopicPartition id) {
        Replica replica = hosted.get(id);
        if (replica != null) {
            return replica;
        }
        if (isOffline.test(id)) {
            throw new ApiException(
                    ErrorCode.KAFKA_STORAGE_ERROR, "The directory of " + id + " has failed on this broker.");
        }
        throw cluster.termOf(id).isPresent()
                ? new ApiException(ErrorCode.NOT_LEADER_OR_FOLLOWER, "This broker has no replica of " + id + ".")
                : new ApiException(
                        ErrorCode.UNKNOWN_TOPIC_OR_PARTITION, "This broker knows of no such topic or partition.");
    }

    public Collection<Replica> all() {
        return Collections.unmodifiableCollection(hosted.values());
    }

    /** Where to send a client that got this error. A replica hears of a new leader before the metadata does. */
    public LeaderAndEpoch leaderHint(TopicPartition id, ErrorCode error) {
        if (error != ErrorCode.NOT_LEADER_OR_FOLLOWER && error != ErrorCode.FENCED_LEADER_EPOCH) {
            return LeaderAndEpoch.UNKNOWN;
        }
        return find(id).map(Replica::term)
                .filter(term -> term.leader() != LeaderAndEpoch.NO_LEADER)
                .or(() -> cluster.termOf(id))
                .orElse(LeaderAndEpoch.UNKNOWN);
    }

    /** The listener gets each later replica before that has a role, and so can watch all of its changes. */
    public void onAdded(Consumer<Replica> listener) {
        greeters.add(listener);
    }

    /**
     * The listener gets each later replica once it has a {@link Replica#policy}, which is before it has a role, and
     * again whenever its topic's settings may have changed. So a feature can watch only the replicas that use it. It
     * runs on the control lane, and must be brief. Register it before the module's start completes.
     */
    public void onPolicy(Consumer<Replica> listener) {
        policyListeners.add(listener);
    }

    public void configure(Replica replica, TopicPolicy policy) {
        replica.configure(policy);
        policyListeners.forEach(listener -> listener.accept(replica));
    }

    public void add(Replica replica) {
        greeters.forEach(listener -> listener.accept(replica));
        hosted.put(replica.id(), replica);
        policyListeners.forEach(listener -> listener.accept(replica));
    }

    public void remove(TopicPartition id) {
        Replica replica = hosted.remove(id);
        if (replica != null) {
            replica.remove();
        }
    }
}
