package io.rookery.routing.definition;

import io.rookery.protocol.ApiException;
import io.rookery.protocol.ErrorCode;
import io.rookery.protocol.Uuid;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;

/**
 * A route's identity, and where it began. It is stored in the same write as the route, so neither can exist alone.
 *
 * @param pins by partition; one that is not listed starts with its oldest record
 */
public record RouteStart(Uuid routeId, Map<Integer, Pin> pins) {
    /** The first offset to copy, and the leader epoch of the record before it. */
    public record Pin(long offset, int epoch) {
        public static final Pin BEGINNING = new Pin(0, -1);
    }

    /** Empty if the text is not one that {@link #text} gives. */
    public static Optional<RouteStart> parse(String text) {
        String[] parts = text.split(",", -1);
        Map<Integer, Pin> pins = new TreeMap<>();
        try {
            for (int index = 1; index < parts.length; index++) {
                String[] fields = parts[index].split(":", -1);
                if (fields.length != 3) {
                    return Optional.empty();
                }
                pins.put(Integer.parseInt(fields[0]), new Pin(Long.parseLong(fields[1]), Integer.parseInt(fields[2])));
            }
            return Optional.of(new RouteStart(Uuid.parse(parts[0]), pins));
        } catch (IllegalArgumentException malformed) {
            return Optional.empty();
        }
    }

    public Pin of(int partition) {
        return pins.getOrDefault(partition, Pin.BEGINNING);
    }

    /** As {@link #text}, but refuses one that is too long for DescribeConfigs, which would fail for the whole topic. */
    public String storableText() {
        String text = text();
        if (text.length() > Short.MAX_VALUE) {
            throw new ApiException(
                    ErrorCode.INVALID_CONFIG,
                    "The end offsets of %d partitions do not fit into the %d bytes of a setting. Add the route with from.beginning=true."
                            .formatted(pins.size(), Short.MAX_VALUE));
        }
        return text;
    }

    /** The id, and then {@code ,partition:offset:epoch} for each pin. */
    public String text() {
        var text = new StringBuilder(routeId.toString());
        new TreeMap<>(pins)
                .forEach((partition, pin) -> text.append("," + partition + ":" + pin.offset() + ":" + pin.epoch()));
        return text.toString();
    }
}
