package io.rookery.registry.cluster;

import com.fasterxml.jackson.databind.JsonNode;
import io.rookery.registry.Json;
import io.rookery.registry.Znode;
import java.util.Optional;

/** Whether the features that Kafka 3.9 could not take back are on. The epoch rises with each change. */
public record FeatureSwitch(boolean enabled, int epoch) {
    /** The state of a cluster that Kafka founded. */
    public static final FeatureSwitch OFF = new FeatureSwitch(false, 0);

    static FeatureSwitch of(Optional<Znode> node) {
        return node.map(found -> Json.parse(found, FeatureSwitch::read)).orElse(OFF);
    }

    String toJson() {
        return Json.text(Json.versioned(1).put("enabled", enabled).put("epoch", epoch));
    }

    private static FeatureSwitch read(JsonNode json) {
        return new FeatureSwitch(json.required("enabled").booleanValue(), Json.integer(json.required("epoch")));
    }
}
