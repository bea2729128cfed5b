package io.rookery.registry.topics;

import com.fasterxml.jackson.databind.JsonNode;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;

/**
 * Which replicas may lead without losing a committed record. It is stored in the partition's state, in a field that a
 * Kafka controller drops when it rewrites the node, so it is never older than the ISR.
 *
 * @param minimumIsr the leader of this epoch commits nothing with a smaller ISR, whatever its settings come to say
 * @param holders the replicas that were given every committed record: the ISR, and those that have left it since the
 *     high watermark stood still. Each has a zxid, and counts only if its broker's logs have been intact since then.
 */
public record LeaderEligibility(int minimumIsr, Map<Integer, Long> holders) {
    /** For a state that vouches for nobody. */
    public static final LeaderEligibility NONE = new LeaderEligibility(1, Map.of());

    private static final String FIELD = "rookery";

    /** Whether the broker's replica is complete, given the zxid since which that broker has lost nothing. */
    public boolean trusts(int broker, long intactSince) {
        return intactSince <= holders.getOrDefault(broker, Long.MIN_VALUE);
    }

    /** @param vouchedAt stands for the members of the ISR that have no zxid, as in a state that Kafka wrote */
    static LeaderEligibility of(JsonNode state, List<Integer> isr, long vouchedAt) {
        JsonNode json = state.path(FIELD);
        Map<Integer, Long> holders = new TreeMap<>();
        isr.forEach(member -> holders.put(member, vouchedAt));
        json.path("holders").forEachEntry((broker, zxid) -> holders.put(Integer.valueOf(broker), zxid.asLong()));
        return new LeaderEligibility(json.path("min_isr").asInt(1), Map.copyOf(holders));
    }

    void addTo(StringBuilder json) {
        json.append("\"" + FIELD + "\":{");
        if (minimumIsr > 1) {
            json.append("\"min_isr\":").append(minimumIsr).append(',');
        }
        json.append("\"holders\":{");
        String separator = "\"";
        for (Map.Entry<Integer, Long> holder : new TreeMap<>(holders).entrySet()) {
            json.append(separator).append(holder.getKey()).append("\":").append(holder.getValue());
            separator = ",\"";
        }
        json.append("}}");
    }
}
