package io.rookery.registry.handover;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.rookery.protocol.Impairment;
import io.rookery.registry.ZnodeJson;
import java.util.Set;

/**
 * A broker's word that it is slow or cut off. It holds for one registration.
 *
 * @param peers the brokers with which it cannot replicate. A replica is impaired if it has no others to work with.
 * @param wellPeers those of them that have just been shown to be well. There are none while it recovers.
 */
public record ImpairedBroker(int id, long epoch, Impairment reason, Set<Integer> peers, Set<Integer> wellPeers) {
    static ImpairedBroker of(JsonNode json) {
        return new ImpairedBroker(
                ZnodeJson.integer(json.required("broker")),
                json.required("broker_epoch").asLong(),
                Impairment.valueOf(json.required("reason").asText()),
                Set.copyOf(ZnodeJson.integers(json.required("peers"))),
                Set.copyOf(ZnodeJson.integers(json.required("well_peers"))));
    }

    JsonNode toJson() {
        ObjectNode json = ZnodeJson.versioned(1)
                .put("broker", id)
                .put("broker_epoch", epoch)
                .put("reason", reason.name());
        json.set("peers", ZnodeJson.array(peers.stream().sorted().toList()));
        return json.set(
                "well_peers", ZnodeJson.array(wellPeers.stream().sorted().toList()));
    }
}
