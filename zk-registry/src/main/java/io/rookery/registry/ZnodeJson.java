package io.rookery.registry;

import com.fasterxml.jackson.core.JsonLocation;
import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.JsonNodeFactory;
import com.fasterxml.jackson.databind.node.ObjectNode;
import java.util.List;
import java.util.Objects;
import java.util.function.Function;

/** The JSON of znodes, as trees: binding by reflection would slow the start. Unknown fields are ignored. */
public final class ZnodeJson {

    private ZnodeJson() {}

    public static ObjectNode object() {
        return JsonNodeFactory.instance.objectNode();
    }

    public static ObjectNode versioned(int version) {
        return object().put("version", version);
    }

    public static ArrayNode array(List<Integer> values) {
        ArrayNode array = JsonNodeFactory.instance.arrayNode();
        values.forEach(array::add);
        return array;
    }

    public static String text(JsonNode tree) {
        return JsonTrees.write(tree);
    }

    /** The reader reports a wrong shape by throwing {@link IllegalArgumentException}, as {@code required} does. */
    public static <T> T parse(Znode node, Function<JsonNode, T> reader) {
        try {
            return reader.apply(JsonTrees.read(node.text()));
        } catch (JsonProcessingException notJson) {
            // The parser's own words quote the text, and some nodes hold secrets.
            JsonLocation place = Objects.requireNonNullElse(notJson.getLocation(), JsonLocation.NA);
            throw new MalformedZnodeException(node.path(), "it is not JSON, at " + place.offsetDescription());
        } catch (IllegalArgumentException wrongShape) {
            throw new MalformedZnodeException(node.path(), String.valueOf(wrongShape.getMessage()));
        }
    }

    public static int integer(JsonNode value) {
        if (!value.isInt()) {
            throw new IllegalArgumentException(value + " is not an integer");
        }
        return value.intValue();
    }

    public static List<Integer> integers(JsonNode array) {
        if (!array.isArray()) {
            throw new IllegalArgumentException(array + " is not a list");
        }
        return array.valueStream().map(ZnodeJson::integer).toList();
    }
}
