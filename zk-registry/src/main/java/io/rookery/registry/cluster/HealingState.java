package io.rookery.registry.cluster;

import com.fasterxml.jackson.databind.node.ObjectNode;
import io.rookery.registry.Znode;
import io.rookery.registry.ZnodeJson;
import java.util.Collection;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;

/**
 * What the controller must remember in order to heal the cluster.
 *
 * @param pause why an operator has paused rebuilding and balancing; empty while they run
 * @param drained the brokers that are to stay empty
 * @param racks each broker's rack, which its registration no longer tells once it is gone
 */
public record HealingState(Optional<String> pause, Set<Integer> drained, Map<Integer, String> racks) {
    public static final HealingState INITIAL = new HealingState(Optional.empty(), Set.of(), Map.of());

    public HealingState {
        drained = Collections.unmodifiableSet(new TreeSet<>(drained));
        racks = Collections.unmodifiableMap(new TreeMap<>(racks));
    }

    public HealingState withPause(Optional<String> next) {
        return new HealingState(next, drained, racks);
    }

    public HealingState withDrained(Collection<Integer> added, Collection<Integer> givenBack) {
        Set<Integer> next = new TreeSet<>(drained);
        next.addAll(added);
        givenBack.forEach(next::remove);
        return new HealingState(pause, next, racks);
    }

    public HealingState withRacks(Map<Integer, String> next) {
        return new HealingState(pause, drained, next);
    }

    static HealingState of(Znode node) {
        return ZnodeJson.parse(node, json -> {
            Map<Integer, String> racks = new TreeMap<>();
            json.path("racks").forEachEntry((broker, rack) -> racks.put(Integer.valueOf(broker), rack.asText()));
            return new HealingState(
                    Optional.ofNullable(json.path("pause").textValue()),
                    Set.copyOf(ZnodeJson.integers(json.required("drained"))),
                    racks);
        });
    }

    String toJson() {
        ObjectNode json = ZnodeJson.versioned(1).set("drained", ZnodeJson.array(List.copyOf(drained)));
        pause.ifPresent(reason -> json.put("pause", reason));
        racks.forEach((broker, rack) -> json.withObjectProperty("racks").put(broker.toString(), rack));
        return ZnodeJson.text(json);
    }
}
