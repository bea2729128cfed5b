package io.rookery.registry.topics;

import com.fasterxml.jackson.databind.node.ObjectNode;
import io.rookery.protocol.Uuid;
import io.rookery.registry.Znode;
import io.rookery.registry.ZnodeJson;
import java.util.Map;
import java.util.TreeMap;

/**
 * The controller's record that a broker is to delete logs of one topic id. Without it, a broker that has missed the order
 * could not tell a deletion from a lost znode.
 *
 * @param topicDeleted whether the whole topic was deleted
 * @param leaderEpochs for each partition whose replica was reassigned away, the leader epoch in which that happened
 */
public record ReplicaRemoval(String topic, Uuid topicId, boolean topicDeleted, Map<Integer, Integer> leaderEpochs) {
    public static ReplicaRemoval ofTopic(String topic, Uuid topicId) {
        return new ReplicaRemoval(topic, topicId, true, Map.of());
    }

    ReplicaRemoval after(ReplicaRemoval earlier) {
        Map<Integer, Integer> merged = new TreeMap<>(earlier.leaderEpochs);
        merged.putAll(leaderEpochs);
        return new ReplicaRemoval(topic, topicId, topicDeleted || earlier.topicDeleted, merged);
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
                    epochs);
        });
    }

    String toJson() {
        ObjectNode json = ZnodeJson.versioned(1)
                .put("topic", topic)
                .put("topic_id", topicId.toString())
                .put("topic_deleted", topicDeleted);
        ObjectNode epochs = json.putObject("leader_epochs");
        new TreeMap<>(leaderEpochs).forEach((partition, epoch) -> epochs.put(partition.toString(), epoch));
        return ZnodeJson.text(json);
    }
}
