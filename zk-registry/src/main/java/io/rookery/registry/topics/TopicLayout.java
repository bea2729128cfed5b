package io.rookery.registry.topics;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.MissingNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.rookery.protocol.Uuid;
import io.rookery.registry.Registry;
import io.rookery.registry.Znode;
import io.rookery.registry.ZnodeJson;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.OptionalInt;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.Function;

/** A topic's node. The id is {@link Uuid#ZERO} if an old tool wrote it and no controller has added one yet. */
public record TopicLayout(Uuid id, NavigableMap<Integer, ReplicaAssignment> partitions) {
    /** For all that one write stores of a topic. It leaves room for the controller's fence. */
    public static final int MAX_BYTES = Registry.MAX_WRITE_BYTES - 1_000;

    // Kafka ignores this field, and drops it when it rewrites the node. So it cannot outlast a reassignment there.
    private static final String OWN_FIELD = "rookery";

    /** The lists are the replicas of partitions 0, 1 and so on. */
    public static TopicLayout of(Uuid id, List<List<Integer>> replicas) {
        return of(id, replicas, ReplicaAssignment::of);
    }

    /** Likewise, for replicas whose number nobody has chosen. */
    public static TopicLayout byDefault(Uuid id, List<List<Integer>> replicas) {
        return of(id, replicas, ReplicaAssignment::byDefault);
    }

    private static TopicLayout of(
            Uuid id, List<List<Integer>> replicas, Function<List<Integer>, ReplicaAssignment> assign) {
        NavigableMap<Integer, ReplicaAssignment> partitions = new TreeMap<>();
        replicas.forEach(brokers -> partitions.put(partitions.size(), assign.apply(brokers)));
        return new TopicLayout(id, partitions);
    }

    /** This layout, with the other's partitions added or replaced. */
    public TopicLayout with(TopicLayout changes) {
        NavigableMap<Integer, ReplicaAssignment> merged = new TreeMap<>(partitions);
        merged.putAll(changes.partitions);
        return new TopicLayout(id, merged);
    }

    /** The fewest replicas that one of its provisional assignments has; empty if it has none. */
    public OptionalInt provisionalFactor() {
        return partitions.values().stream()
                .filter(ReplicaAssignment::provisional)
                .mapToInt(assignment -> assignment.replicas().size())
                .min();
    }

    /** Whether ZooKeeper would take it. */
    public boolean fits() {
        return toJson().length() <= MAX_BYTES;
    }

    public static TopicLayout of(Znode node) {
        return ZnodeJson.parse(node, json -> {
            NavigableMap<Integer, ReplicaAssignment> partitions = new TreeMap<>();
            Set<Integer> provisional =
                    Set.copyOf(integersIfAny(json.path(OWN_FIELD).path("provisional")));
            Map<Integer, JsonNode> reassignments = new HashMap<>();
            json.path(OWN_FIELD)
                    .path("reassignments")
                    .forEach(group ->
                            integersIfAny(group.path("partitions")).forEach(index -> reassignments.put(index, group)));
            json.required("partitions").forEachEntry((index, replicas) -> {
                JsonNode group = reassignments.getOrDefault(Integer.valueOf(index), MissingNode.getInstance());
                partitions.put(
                        Integer.parseInt(index),
                        new ReplicaAssignment(
                                ZnodeJson.integers(replicas),
                                integersIfAny(json.path("adding_replicas").path(index)),
                                integersIfAny(json.path("removing_replicas").path(index)),
                                provisional.contains(Integer.valueOf(index)),
                                group.isMissingNode()
                                        ? ReassignmentOwner.REQUEST
                                        : ReassignmentOwner.of(
                                                group.path("owner").asText()),
                                Math.max(
                                        ReplicaAssignment.NO_THROTTLE,
                                        group.path("throttle").asLong())));
            });
            return new TopicLayout(
                    json.hasNonNull("topic_id")
                            ? Uuid.parse(json.path("topic_id").asText())
                            : Uuid.ZERO,
                    partitions);
        });
    }

    public String toJson() {
        ObjectNode json = ZnodeJson.versioned(3).put("topic_id", id.toString());
        ObjectNode replicas = json.putObject("partitions");
        ObjectNode adding = json.putObject("adding_replicas");
        ObjectNode removing = json.putObject("removing_replicas");
        partitions.forEach((index, assignment) -> {
            replicas.set(index.toString(), ZnodeJson.array(assignment.replicas()));
            if (!assignment.adding().isEmpty()) {
                adding.set(index.toString(), ZnodeJson.array(assignment.adding()));
            }
            if (!assignment.removing().isEmpty()) {
                removing.set(index.toString(), ZnodeJson.array(assignment.removing()));
            }
            if (assignment.provisional()) {
                json.withObjectProperty(OWN_FIELD)
                        .withArrayProperty("provisional")
                        .add(index);
            }
        });
        addOwnersAndThrottles(json);
        return ZnodeJson.text(json);
    }

    // In groups, as the node's size is limited and thousands of partitions may share them.
    private void addOwnersAndThrottles(ObjectNode json) {
        Map<Map.Entry<ReassignmentOwner, Long>, ArrayNode> groups = new HashMap<>();
        partitions.forEach((index, assignment) -> {
            if (assignment.owner() != ReassignmentOwner.REQUEST
                    || assignment.throttle() != ReplicaAssignment.NO_THROTTLE) {
                groups.computeIfAbsent(
                                Map.entry(assignment.owner(), assignment.throttle()),
                                key -> json.withObjectProperty(OWN_FIELD)
                                        .withArrayProperty("reassignments")
                                        .addObject()
                                        .put("owner", assignment.owner().label())
                                        .put("throttle", assignment.throttle())
                                        .putArray("partitions"))
                        .add(index);
            }
        });
    }

    private static List<Integer> integersIfAny(JsonNode array) {
        return array.isMissingNode() ? List.of() : ZnodeJson.integers(array);
    }
}
