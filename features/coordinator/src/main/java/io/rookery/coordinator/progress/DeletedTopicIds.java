package io.rookery.coordinator.progress;

import io.rookery.api.metadata.ClusterSnapshot;
import io.rookery.api.metadata.InternalTopics;
import io.rookery.api.metadata.TopicChanges;
import io.rookery.api.metadata.TopicState;
import io.rookery.protocol.Uuid;
import java.util.LinkedHashSet;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * The latest topics whose deletion the controller has announced. A topic that the metadata merely lacks is not among
 * them, since its znode may have been lost. Every broker remembers them, as it may come to lead a partition of the store
 * whose leader failed before it had dropped their keys.
 */
final class DeletedTopicIds {
    private static final int MOST_REMEMBERED = 10_000;

    private final Set<Uuid> ids = new LinkedHashSet<>();
    private @Nullable ClusterSnapshot beforeLastUpdate;

    synchronized boolean contains(Uuid topicId) {
        return ids.contains(topicId);
    }

    synchronized void onUpdate(TopicChanges changes) {
        // Only a snapshot that had more topics can be needed, and any other would be kept from being freed.
        boolean hadMore = changes.after().topic(InternalTopics.PROGRESS).isPresent()
                && changes.removed().findAny().isPresent();
        beforeLastUpdate = hadMore ? changes.before() : null;
        // A topic that is restored from stray logs may get its old id back.
        changes.present().map(TopicState::id).forEach(ids::remove);
    }

    /** Takes the topics that the last update deleted. Returns whether the store can have keys of them. */
    synchronized boolean onDeleted(Set<String> names) {
        ClusterSnapshot before = beforeLastUpdate;
        beforeLastUpdate = null;
        if (before == null) {
            return false;
        }
        names.stream()
                .flatMap(name -> before.topic(name).stream())
                .map(TopicState::id)
                .filter(id -> !id.isZero())
                .forEach(ids::add);
        while (ids.size() > MOST_REMEMBERED) {
            ids.remove(ids.iterator().next());
        }
        return true;
    }
}
