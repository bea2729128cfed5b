package io.rookery.broker.topic;

import io.rookery.broker.control.ControlQueue;
import io.rookery.broker.control.StoredTopics;
import io.rookery.registry.topics.TopicConfigStore;
import io.rookery.replication.ReplicaManager;
import io.rookery.runtime.Stages;
import java.util.List;
import java.util.function.Supplier;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Gives replicas their topic's new settings when ZooKeeper announces a change. */
public record PolicyRefresher(ControlQueue queue, StoredTopics topics, ReplicaManager replicas)
        implements TopicConfigStore.Listener {
    private static final Logger LOG = LoggerFactory.getLogger(PolicyRefresher.class);

    @Override
    public void changed(List<String> names) {
        refresh(() -> names);
    }

    @Override
    public void anyMayHaveChanged() {
        refresh(() -> replicas.replicas().all().stream()
                .map(replica -> replica.id().topic())
                .distinct()
                .sorted()
                .toList());
    }

    // In the queue, so that a replica being created with the settings from before the change is not missed.
    private void refresh(Supplier<List<String>> names) {
        queue.submit(() -> topics.policies(names.get()).thenAcceptAsync(replicas::configure, queue.lane()))
                .exceptionally(failure -> {
                    LOG.warn(
                            "Could not read the changed topic settings: {}",
                            Stages.cause(failure).getMessage());
                    return null;
                });
    }
}
