package io.rookery.broker.coordinator;

import io.rookery.coordinator.route.SnapshotTopics;
import io.rookery.api.metadata.MetadataCache;
import io.rookery.api.coordinator.PartitionLog;
import io.rookery.coordinator.TopicsImage;
import io.rookery.api.coordinator.LeadershipListener;
import io.rookery.protocol.TopicPartition;
import io.rookery.protocol.LeaderAndEpoch;
import io.rookery.replication.replica.Replica;
import io.rookery.replication.replica.ReplicaWatcher;
import io.rookery.replication.replica.Replicas;
import io.rookery.runtime.Environment;
import java.util.Optional;
import java.util.concurrent.Executor;
import java.util.function.Consumer;
import java.util.function.IntFunction;

/**
 * Gives a coordinator its logs, and keeps it abreast of the broker's roles and the topics.
 *
 * @param controlLane the one on which replicas change their roles
 */
public record ReplicaCoordinatorHost(
        MetadataCache metadata, Replicas replicas, Executor controlLane, Environment environment) {
    public IntFunction<PartitionLog> logsOf(String topic, int writeTimeoutMillis) {
        return partition -> new ReplicaLog(
                new TopicPartition(topic, partition),
                replicas,
                environment.scheduler(),
                environment.clock(),
                writeTimeoutMillis);
    }

    public void follow(String topic, LeadershipListener roles, Consumer<TopicsImage> topicsChanged) {
        metadata.onChange((before, after) -> {
            var topics = new SnapshotTopics(after);
            if (!topics.hasSameTopicsAs(new SnapshotTopics(before))) {
                topicsChanged.accept(topics);
            }
        });
        replicas.onAdded(replica -> {
            if (replica.id().topic().equals(topic)) {
                replica.watch(change -> {
                    if (change == ReplicaWatcher.Change.ROLE) {
                        controlLane.execute(() -> followRole(replica, roles));
                    }
                });
            }
        });
    }

    /** Empty while the topic does not exist. */
    public Optional<TopicPartition> partitionOf(String topic, String id) {
        return new SnapshotTopics(metadata.snapshot()).partitionOf(topic, id);
    }

    private static void followRole(Replica replica, LeadershipListener roles) {
        LeaderAndEpoch term = replica.term();
        if (replica.isLeader()) {
            roles.elected(replica.id().partition(), term.epoch());
        } else {
            // If the topic is created again, its epochs start afresh.
            roles.resigned(replica.id().partition(), replica.isRemoved() ? LeaderAndEpoch.NO_EPOCH : term.epoch());
        }
    }
}
