package io.rookery.registry.cluster;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import java.util.Optional;

/**
 * What a Rookery broker adds to Kafka's registration, in a field that Kafka ignores.
 *
 * @param directory the first of the log directories whose locks it holds
 */
public record RookeryInfo(String version, String directory, LogDurability durability) {
    static final String FIELD = "rookery";

    static Optional<RookeryInfo> of(JsonNode registration) {
        return Optional.ofNullable(registration.get(FIELD))
                .map(json -> new RookeryInfo(
                        json.path("version").asText(), json.path("directory").asText(), LogDurability.of(json)));
    }

    RookeryInfo at(long epoch) {
        return new RookeryInfo(version, directory, durability.at(epoch));
    }

    void addTo(ObjectNode registration) {
        durability.addTo(
                registration.withObjectProperty(FIELD).put("version", version).put("directory", directory));
    }
}
