package io.rookery.registry.cluster;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import java.util.Optional;

/**
 * What a Rookery broker adds to Kafka's registration, in a field that Kafka ignores.
 *
 * @param directory the first of the log directories whose locks it holds
 * @param servesOwnApis false for a release that hangs up on Rookery's own APIs, and answers no peer check
 */
public record RookeryInfo(String version, String directory, LogDurability durability, boolean servesOwnApis) {
    static final String FIELD = "rookery";

    public RookeryInfo(String version, String directory, LogDurability durability) {
        this(version, directory, durability, true);
    }

    static Optional<RookeryInfo> of(JsonNode registration) {
        return Optional.ofNullable(registration.get(FIELD))
                .map(json -> new RookeryInfo(
                        json.path("version").asText(),
                        json.path("directory").asText(),
                        LogDurability.of(json),
                        json.path("own_apis").asBoolean()));
    }

    RookeryInfo at(long epoch) {
        return new RookeryInfo(version, directory, durability.at(epoch), servesOwnApis);
    }

    void addTo(ObjectNode registration) {
        durability.addTo(registration
                .withObjectProperty(FIELD)
                .put("version", version)
                .put("directory", directory)
                .put("own_apis", servesOwnApis));
    }
}
