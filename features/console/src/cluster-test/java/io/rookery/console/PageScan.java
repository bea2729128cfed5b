package io.rookery.console;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.rookery.simulator.ConsoleClient;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.stream.Stream;

/** Takes a scan's steps as the page does. */
final class PageScan {
    final List<JsonNode> records = new ArrayList<>();
    final List<JsonNode> steps = new ArrayList<>();
    private final ConsoleClient console;
    private final ObjectNode request = new ObjectMapper()
            .createObjectNode()
            .put("partition", -1)
            .put("at", 0)
            .put("cursor", "")
            .put("wanted", 50)
            .put("bound", Long.MAX_VALUE)
            .put("key", "")
            .put("header", "")
            .put("text", "");

    PageScan(ConsoleClient console, String topic, String from) {
        this.console = console;
        request.put("topic", topic).put("from", from);
    }

    PageScan with(String field, Object value) {
        request.putPOJO(field, value);
        return this;
    }

    ConsoleClient.Answer attempt() {
        return console.post("records", request.toString());
    }

    JsonNode step() {
        JsonNode step = attempt().json();
        steps.add(step);
        step.get("records").forEach(records::add);
        int sign = request.get("from").asText().equals("newest") ? -1 : 1;
        records.sort(
                Comparator.<JsonNode>comparingLong(record -> record.get("rank").asLong())
                        .thenComparingLong(record -> sign * record.get("offset").asLong()));
        request.set("cursor", step.get("cursor"));
        assertThat(steps).as("steps, of which each must make progress").hasSizeLessThan(2000);
        return step;
    }

    /** The values of the first so many records, once no other can come before them. */
    List<String> first(int wanted) {
        while (!request.get("cursor").isNull()) {
            long bound = records.size() < wanted
                    ? Long.MAX_VALUE
                    : records.get(wanted - 1).get("rank").asLong();
            if (!steps.isEmpty() && steps.get(steps.size() - 1).get("horizon").asLong() >= bound) {
                break;
            }
            request.put("bound", bound);
            step();
        }
        return values(records.stream().limit(wanted));
    }

    List<String> all() {
        return first(Integer.MAX_VALUE);
    }

    static List<String> values(Stream<JsonNode> records) {
        return records.map(record -> record.at("/value/data").asText()).toList();
    }
}
