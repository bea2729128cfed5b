package io.rookery.api.metrics;

import io.rookery.api.metadata.MetadataCache;
import io.rookery.api.metadata.PartitionMetadata;
import io.rookery.api.metadata.TopicChanges;
import io.rookery.api.metadata.TopicState;
import java.util.concurrent.atomic.AtomicLong;
import org.jspecify.annotations.Nullable;

/** Counts the stored changes to the ISRs that this broker leads, whether it or the controller began them. */
public final class IsrChanges {
    private final int brokerId;
    private final AtomicLong shrinks = new AtomicLong();
    private final AtomicLong expansions = new AtomicLong();

    IsrChanges(int brokerId, MetadataCache metadata) {
        this.brokerId = brokerId;
        metadata.onTopicChanges(this::compare);
    }

    public long shrinks() {
        return shrinks.get();
    }

    public long expansions() {
        return expansions.get();
    }

    private void compare(TopicChanges changes) {
        for (TopicState topic : changes.present().toList()) {
            TopicState former = changes.before().topics().get(topic.name());
            if (former != null) {
                topic.partitions()
                        .forEach((index, state) -> compare(former.partitions().get(index), state));
            }
        }
    }

    private void compare(@Nullable PartitionMetadata before, PartitionMetadata after) {
        if (before == null || before.isr().isEmpty() || after.term().leader() != brokerId) {
            return;
        }
        if (!after.isr().containsAll(before.isr())) {
            shrinks.incrementAndGet();
        }
        if (!before.isr().containsAll(after.isr())) {
            expansions.incrementAndGet();
        }
    }
}
