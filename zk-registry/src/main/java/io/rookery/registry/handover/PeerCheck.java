package io.rookery.registry.handover;

import com.fasterxml.jackson.databind.JsonNode;
import io.rookery.registry.ZnodeJson;
import java.util.List;
import java.util.stream.Stream;

/**
 * A broker's request that others probe it, and each other for comparison.
 *
 * @param name never used again
 * @param peers the brokers that are to answer, without the asker
 * @param withDisks whether they, and the asker, also probe their own disks
 * @param roundMillis the time for each of the {@link #ROUNDS} of probes
 */
public record PeerCheck(
        String name, int asker, List<Integer> peers, int controller, boolean withDisks, int roundMillis) {
    public static final int ROUNDS = 6;

    /** The brokers whose answers the asker waits for. */
    public List<Integer> participants() {
        return withDisks ? Stream.concat(peers.stream(), Stream.of(asker)).toList() : peers;
    }

    static PeerCheck of(JsonNode json) {
        return new PeerCheck(
                json.required("name").asText(),
                ZnodeJson.integer(json.required("asker")),
                ZnodeJson.integers(json.required("peers")),
                ZnodeJson.integer(json.required("controller")),
                json.path("with_disks").asBoolean(),
                ZnodeJson.integer(json.required("round_ms")));
    }

    JsonNode toJson() {
        return ZnodeJson.versioned(1)
                .put("name", name)
                .put("asker", asker)
                .put("controller", controller)
                .put("with_disks", withDisks)
                .put("round_ms", roundMillis)
                .set("peers", ZnodeJson.array(peers));
    }
}
