package io.rookery.controller.state;

import io.rookery.protocol.Uuid;
import io.rookery.registry.topics.ReplicaAssignment;
import io.rookery.registry.topics.TopicLayout;
import io.rookery.runtime.ThreadOwner;
import java.util.Collection;
import java.util.Collections;
import java.util.NavigableMap;
import java.util.Optional;
import java.util.TreeMap;
import java.util.function.Function;

/** A topic's partitions, and whether it is on its way out. */
public final class ControlledTopic {
    private final String name;
    private final Uuid id;
    private final NavigableMap<Integer, ControlledPartition> partitions = new TreeMap<>();
    private final ThreadOwner owner;
    private boolean deleting;

    ControlledTopic(String name, Uuid id, ThreadOwner owner) {
        this.name = name;
        this.id = id;
        this.owner = owner;
    }

    public String name() {
        return name;
    }

    public Uuid id() {
        return id;
    }

    public Collection<ControlledPartition> partitions() {
        return Collections.unmodifiableCollection(partitions.values());
    }

    public Optional<ControlledPartition> partition(int index) {
        return Optional.ofNullable(partitions.get(index));
    }

    /** The topic's node, if each partition had the assignment that the function gives. */
    public TopicLayout layout(Function<ControlledPartition, ReplicaAssignment> assignments) {
        var layout = new TopicLayout(id, new TreeMap<>());
        partitions.forEach((index, partition) -> layout.partitions().put(index, assignments.apply(partition)));
        return layout;
    }

    public boolean isDeleting() {
        return deleting;
    }

    public void beginDeletion() {
        owner.checkOwner();
        deleting = true;
        partitions.values().forEach(ControlledPartition::beginDeletion);
    }

    /** Whether every broker has confirmed that its replicas are gone. */
    public boolean isDeleted() {
        return deleting
                && partitions.values().stream()
                        .allMatch(partition -> partition.replicas().stream()
                                .allMatch(broker -> partition.phaseOf(broker) == ReplicaPhase.DELETED));
    }

    void add(ControlledPartition partition) {
        partitions.put(partition.id().partition(), partition);
        if (deleting) {
            partition.beginDeletion();
        }
    }
}
