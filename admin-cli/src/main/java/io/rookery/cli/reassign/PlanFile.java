package io.rookery.cli.reassign;

import io.rookery.cli.console.JsonReader;
import io.rookery.cli.console.TextFile;
import io.rookery.protocol.TopicPartition;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/** Reads Kafka's reassignment JSON. */
final class PlanFile {
    private final String name;
    private final JsonReader json;

    private @Nullable List<TargetReplicas> targets;

    private PlanFile(String name, JsonReader json) {
        this.name = name;
        this.json = json;
    }

    static List<TargetReplicas> read(Path file) {
        return parse(file.toString(), TextFile.read(file, "the plan"));
    }

    static List<TargetReplicas> parse(String name, String text) {
        try {
            return JsonReader.read(text, json -> new PlanFile(name, json).plan());
        } catch (JsonReader.Fault fault) {
            throw TargetReplicas.refusal(describe(name, fault.place()), String.valueOf(fault.getMessage()));
        }
    }

    private List<TargetReplicas> plan() {
        JsonReader.Place start = json.place();
        json.object("A plan", field -> {
            switch (field) {
                case "version" -> {
                    if (json.number("\"version\"", Integer.MAX_VALUE) != 1) {
                        throw json.fault("\"version\" must be 1.");
                    }
                }
                case "partitions" -> targets = json.array("\"partitions\"", () -> new Entry().read());
                default -> throw json.fault("A plan has \"version\" and \"partitions\", but no \"" + field + "\".");
            }
        });
        if (targets == null) {
            throw new JsonReader.Fault(start, "The plan lacks \"partitions\".");
        }
        return targets;
    }

    private static String describe(String name, JsonReader.Place place) {
        return "%s, line %d, column %d".formatted(name, place.line(), place.column());
    }

    private final class Entry {
        private @Nullable String topic;
        private @Nullable Integer partition;
        private @Nullable List<Integer> replicas;
        private List<String> directories = List.of();

        TargetReplicas read() {
            JsonReader.Place start = json.place();
            json.object("Each of \"partitions\"", this::field);
            if (topic == null || partition == null || replicas == null) {
                String missing = topic == null ? "topic" : partition == null ? "partition" : "replicas";
                throw new JsonReader.Fault(start, "This entry lacks \"" + missing + "\".");
            }
            if (!directories.stream().allMatch("any"::equals) && directories.size() != replicas.size()) {
                throw new JsonReader.Fault(start, "\"log_dirs\" must have one entry for each of \"replicas\".");
            }
            Map<Integer, String> chosen = new TreeMap<>();
            for (int index = 0; index < Math.min(directories.size(), replicas.size()); index++) {
                chosen.put(replicas.get(index), directories.get(index));
            }
            chosen.values().removeIf("any"::equals);
            return new TargetReplicas(describe(name, start), new TopicPartition(topic, partition), replicas, chosen);
        }

        private void field(String field) {
            switch (field) {
                case "topic" -> topic = json.string("\"topic\"");
                case "partition" -> partition = (int) json.number("\"partition\"", Integer.MAX_VALUE);
                case "replicas" ->
                    replicas = json.array("\"replicas\"", () -> (int) json.number("A broker id", Integer.MAX_VALUE));
                case "log_dirs" -> directories = json.array("\"log_dirs\"", () -> json.string("A log directory"));
                // A dry run writes these, for its reader.
                case "from", "bytes" -> json.skip();
                default ->
                    throw json.fault("An entry has \"topic\", \"partition\", \"replicas\" and \"log_dirs\", but no \""
                            + field + "\".");
            }
        }
    }
}
