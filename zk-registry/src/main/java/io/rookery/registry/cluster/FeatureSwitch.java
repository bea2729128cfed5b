package io.rookery.registry.cluster;

import com.fasterxml.jackson.databind.JsonNode;
import io.rookery.registry.RegistryException;
import io.rookery.registry.Znode;
import io.rookery.registry.ZnodeJson;
import io.rookery.registry.ZnodePaths;
import java.util.Optional;

/** Whether the features that Kafka 3.9 could not take back are on. The epoch rises with each change. */
public record FeatureSwitch(boolean enabled, int epoch) {
    /** The state of a cluster that Kafka founded. */
    public static final FeatureSwitch OFF = new FeatureSwitch(false, 0);

    private static final int VERSION = 1;

    public static FeatureSwitch of(Optional<Znode> node) {
        return node.map(found -> ZnodeJson.parse(found, FeatureSwitch::read)).orElse(OFF);
    }

    String toJson() {
        return ZnodeJson.text(
                ZnodeJson.versioned(VERSION).put("enabled", enabled).put("epoch", epoch));
    }

    private static FeatureSwitch read(JsonNode json) {
        if (ZnodeJson.integer(json.required("version")) != VERSION) {
            throw new RegistryException("%s has version %s, which a later release of Rookery wrote. Start that release."
                    .formatted(ZnodePaths.FEATURE_SWITCH, json.get("version")));
        }
        return new FeatureSwitch(json.required("enabled").booleanValue(), ZnodeJson.integer(json.required("epoch")));
    }
}
