package io.rookery.registry.topics;

import com.fasterxml.jackson.databind.node.ObjectNode;
import io.rookery.protocol.Uuid;
import io.rookery.registry.Znode;
import io.rookery.registry.ZnodeJson;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;

/**
 * The controller's record that a broker is to delete logs of one topic id. Without it, a broker that has missed the order
 * could not tell a deletion from a lost znode.
 *
 * @param topicDeleted whether the whole topic was deleted
 * @param leaderEpochs for each partition whose replica was reassigned away, the leader epoch in which that happened
 * @param unconfirmed those of these partitions whose replica the controller has given up by itself, while it could not
 *     follow. Nobody has asked for its records to go, and after an unclean election no other replica may have them.
 */
public record ReplicaRemoval(
        String topic,
        Uuid topicId,
        boolean topicDeleted,
        Map<Integer, Integer> leaderEpochs,
        Set<Integer> unconfirmed) {
    public static ReplicaRemoval ofTopic(String topic, Uuid topicId) {
        return new ReplicaRemoval(topic, topicId, true, Map.of(), Set.of());
    }

    ReplicaRemoval after(ReplicaRemoval earlier) {
        Map<Integer, Integer> merged = new TreeMap<>(earlier.leaderEpochs);
        merged.putAll(leaderEpochs);
        Set<Integer> doubted = new TreeSet<>(earlier.unconfirmed);
        doubted.addAll(unconfirmed);
        return new ReplicaRemoval(topic, topicId, topicDeleted || earlier.topicDeleted, merged, doubted);
    }

    static ReplicaRemoval of(Znode node) {
        return ZnodeJson.parse(node, json -> {
            Map<Integer, Integer> epochs = new TreeMap<>();
            json.path("leader_epochs")
                    .forEachEntry(
                            (partition, epoch) -> epochs.put(Integer.valueOf(partition), ZnodeJson.integer(epoch)));
            return new ReplicaRemoval(
                    json.required("topic").asText(),
                    Uuid.parse(json.required("topic_id").asText()),
                    json.path("topic_deleted").asBoolean(),
                    epochs,
                    json.has("unconfirmed") ? Set.copyOf(ZnodeJson.integers(json.path("unconfirmed"))) : Set.of());
        });
    }

    String toJson() {
        ObjectNode json = ZnodeJson.versioned(1)
                .put("topic", topic)
                .put("topic_id", topicId.toString())
                .put("topic_deleted", topicDeleted);
        ObjectNode epochs = json.putObject("leader_epochs");
        new TreeMap<>(leaderEpochs).forEach((partition, epoch) -> epochs.put(partition.toString(), epoch));
        if (!unconfirmed.isEmpty()) {
            json.set(
                    "unconfirmed", ZnodeJson.array(unconfirmed.stream().sorted().toList()));
        }
        return ZnodeJson.text(json);
    }
}
