package io.rookery.simulator;

import static org.assertj.core.api.Assertions.assertThat;

import io.rookery.protocol.ApiError;
import io.rookery.protocol.message.AlterConfigsRequest;
import io.rookery.protocol.message.DescribeConfigsRequest;
import io.rookery.protocol.message.DescribeConfigsResponse;
import io.rookery.protocol.message.IncrementalAlterConfigsRequest;
import java.util.Collections;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.stream.Collectors;

/**
 * Makes config calls that are written as one line: a verb, a type, a name ("-" for none) and the settings. The verbs are
 * describe, edit and replace; a "?" after one only validates, and a "+" names the resource twice.
 */
public record ConfigClient(SimulatedCluster cluster, SimulatedClient client) {
    private static final List<String> OPERATIONS = List.of("set", "delete", "append", "subtract");
    private static final List<String> SOURCES = List.of(
            "UNKNOWN",
            "TOPIC",
            "DYNAMIC_BROKER",
            "DYNAMIC_CLUSTER",
            "STATIC_BROKER",
            "DEFAULT",
            "LOGGER",
            "CLIENT_METRICS",
            "GROUP");

    private record Line(String verb, byte type, String name, List<String> settings) {
        static Line of(String text) {
            List<String> words = List.of(text.split(" "));
            byte type =
                    switch (words.get(1)) {
                        case "topic" -> 2;
                        case "broker" -> 4;
                        case "logger" -> 8;
                        case "group" -> 32;
                        default -> Byte.parseByte(words.get(1));
                    };
            return new Line(
                    words.get(0), type, words.get(2).equals("-") ? "" : words.get(2), words.subList(3, words.size()));
        }

        <T> List<T> resources(T resource) {
            return Collections.nCopies(verb.endsWith("+") ? 2 : 1, resource);
        }
    }

    public ConfigClient(SimulatedCluster cluster) {
        this(cluster, cluster.newClient());
    }

    /** The error codes, and a further line for each described setting. */
    public String call(int broker, String line) {
        if (!line.startsWith("describe")) {
            return cluster.simulation.resultOf(start(broker, line)).stream()
                    .map(error -> error.code().name())
                    .collect(Collectors.joining(" "));
        }
        var result =
                client.call(broker, describeRequest(line).build()).results().get(0);
        return result.errorCode()
                + result.configs().stream()
                        .map(config -> "\n    " + show(config))
                        .collect(Collectors.joining());
    }

    /** Makes a change that must succeed. */
    public void alter(int broker, String line) {
        assertThat(outcome(broker, line)).isEqualTo(ApiError.NONE);
    }

    public ApiError outcome(int broker, String line) {
        return cluster.simulation.resultOf(start(broker, line)).get(0);
    }

    /** For one setting, as "1000 TOPIC". */
    public String value(int broker, String resourceAndKey) {
        var config = client.call(
                        broker, describeRequest("describe " + resourceAndKey).build())
                .results()
                .get(0)
                .configs()
                .get(0);
        return config.value() + " " + SOURCES.get(config.configSource());
    }

    public static DescribeConfigsRequest.Builder describeRequest(String text) {
        Line line = Line.of(text);
        List<String> keys = line.settings().isEmpty()
                ? null
                : List.of(line.settings().get(0).split(","));
        return DescribeConfigsRequest.builder()
                .resources(List.of(new DescribeConfigsRequest.Resource(line.type(), line.name(), keys)))
                .includeSynonyms(true);
    }

    public CompletableFuture<List<ApiError>> start(int broker, String text) {
        Line line = Line.of(text);
        boolean validateOnly = line.verb().endsWith("?");
        if (line.verb().startsWith("edit")) {
            var resource = new IncrementalAlterConfigsRequest.Resource(
                    line.type(),
                    line.name(),
                    line.settings().stream().map(ConfigClient::edit).toList());
            return client.send(broker, new IncrementalAlterConfigsRequest(line.resources(resource), validateOnly), 1)
                    .thenApply(answer -> answer.responses().stream()
                            .map(result -> new ApiError(result.errorCode(), result.errorMessage()))
                            .toList());
        }
        var resource = new AlterConfigsRequest.Resource(
                line.type(),
                line.name(),
                line.settings().stream().map(ConfigClient::pair).toList());
        return client.send(broker, new AlterConfigsRequest(line.resources(resource), validateOnly), 2)
                .thenApply(answer -> answer.responses().stream()
                        .map(result -> new ApiError(result.errorCode(), result.errorMessage()))
                        .toList());
    }

    private static IncrementalAlterConfigsRequest.Config edit(String text) {
        String[] parts = text.split(":", 2);
        int operation = OPERATIONS.contains(parts[0]) ? OPERATIONS.indexOf(parts[0]) : Integer.parseInt(parts[0]);
        AlterConfigsRequest.Config pair = pair(parts[1]);
        return new IncrementalAlterConfigsRequest.Config(pair.name(), (byte) operation, pair.value());
    }

    private static AlterConfigsRequest.Config pair(String text) {
        String[] parts = text.split("=", 2);
        return new AlterConfigsRequest.Config(parts[0], parts.length == 2 ? parts[1] : null);
    }

    private static String show(DescribeConfigsResponse.Config config) {
        return "%s=%s %s%s%s %s"
                .formatted(
                        config.name(),
                        config.value(),
                        SOURCES.get(config.configSource()),
                        config.readOnly() ? " read-only" : "",
                        config.isSensitive() ? " sensitive" : "",
                        config.synonyms().stream()
                                .map(synonym ->
                                        synonym.name() + "=" + synonym.value() + " " + SOURCES.get(synonym.source()))
                                .toList());
    }
}
