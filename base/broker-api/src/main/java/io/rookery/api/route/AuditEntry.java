package io.rookery.api.route;

import io.rookery.protocol.ErrorCode;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * One item of an administrative request, and how it ended.
 *
 * @param details pairs of a label of ours and a text of anybody's
 */
public record AuditEntry(ErrorCode outcome, List<String> details) {
    public static AuditEntry of(ErrorCode outcome, Object... labelsAndValues) {
        return new AuditEntry(
                outcome, Stream.of(labelsAndValues).map(String::valueOf).toList());
    }

    /** Finds the item of a request that an item of its answer is about. */
    public static <T, K> Map<K, T> index(List<T> items, Function<T, K> key) {
        return items.stream().collect(Collectors.toMap(key, item -> item, (first, later) -> first));
    }
}
