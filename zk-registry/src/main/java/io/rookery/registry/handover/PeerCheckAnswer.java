package io.rookery.registry.handover;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.rookery.registry.ZnodeJson;
import java.util.Map;
import java.util.TreeMap;

/**
 * How many of a broker's probes ended in time, out of one for each round of a {@link PeerCheck}.
 *
 * @param links by the broker that was probed
 * @param disk of its own log directories
 */
public record PeerCheckAnswer(int broker, Map<Integer, Integer> links, int disk) {
    static PeerCheckAnswer of(JsonNode json) {
        Map<Integer, Integer> links = new TreeMap<>();
        json.path("links").forEachEntry((peer, count) -> links.put(Integer.valueOf(peer), ZnodeJson.integer(count)));
        return new PeerCheckAnswer(
                ZnodeJson.integer(json.required("broker")), links, ZnodeJson.integer(json.required("disk")));
    }

    JsonNode toJson() {
        ObjectNode json = ZnodeJson.versioned(1).put("broker", broker).put("disk", disk);
        ObjectNode counts = json.putObject("links");
        new TreeMap<>(links).forEach((peer, count) -> counts.put(peer.toString(), count));
        return json;
    }
}
