package io.rookery.registry.cluster;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.rookery.protocol.MinimumIsr;

/**
 * What a Rookery broker's registration says of its logs. Kafka's say nothing, so each counts as following a crash.
 *
 * @param minInSyncReplicas its setting, for topics of which ZooKeeper holds none
 * @param intactSince the broker epoch since which its logs have lost nothing; {@link #NOW} if that is this one
 */
public record LogDurability(MinimumIsr minInSyncReplicas, long intactSince) {
    public static final long NOW = Long.MAX_VALUE;

    /** As it stands once the broker has been registered with this epoch. */
    LogDurability at(long epoch) {
        return new LogDurability(minInSyncReplicas, Math.min(intactSince, epoch));
    }

    static LogDurability of(JsonNode json) {
        JsonNode minimum = json.path("min_isr");
        return new LogDurability(
                minimum.isMissingNode() ? MinimumIsr.DEFAULT : MinimumIsr.of(minimum.asInt(1)),
                json.path("intact_since").asLong(NOW));
    }

    void addTo(ObjectNode json) {
        minInSyncReplicas.configured().ifPresent(minimum -> json.put("min_isr", minimum));
        if (intactSince != NOW) {
            json.put("intact_since", intactSince);
        }
    }
}
