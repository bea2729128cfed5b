package io.rookery.cli.route;

import io.rookery.cli.console.DurationConverter;
import io.rookery.cli.console.Json;
import io.rookery.cli.console.Table;
import io.rookery.protocol.message.DescribeRoutesResponse.Progress;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/** Routes as {@code route list} and {@code topic describe} show them. */
public record RouteListing(List<DescribedRoute> routes) {
    public List<Map<String, Object>> json() {
        return routes.stream().map(RouteListing::json).toList();
    }

    /** A table, and then each trouble, which is too long for a cell. */
    public List<Object> paragraphs() {
        var table = new Table("ROUTE", "FROM", "TO", "WHERE", "DELAY", "WAITING", "UNREAD", "NEXT-DUE", "HELD-UP");
        List<Object> paragraphs = new ArrayList<>(List.of(table));
        for (DescribedRoute described : routes) {
            ConfiguredRoute route = described.route();
            List<String> troubles = described.troubles();
            table.add(
                    route.name(),
                    route.source(),
                    route.target(),
                    route.where(),
                    Optional.of(route.delayMillis())
                            .filter(millis -> millis > 0)
                            .map(DurationConverter::text),
                    described.total(Progress::waitingRecords),
                    described.total(Progress::unreadOffsets),
                    described.nextDue(),
                    !troubles.isEmpty());
            troubles.forEach(
                    trouble -> paragraphs.add("Route %s of %s, %s".formatted(route.name(), route.source(), trouble)));
        }
        return paragraphs;
    }

    private static Map<String, Object> json(DescribedRoute described) {
        Map<String, Object> fields = described.route().json();
        fields.putAll(Json.object(
                "waiting", described.total(Progress::waitingRecords),
                "unread", described.total(Progress::unreadOffsets),
                "next_due", described.nextDue().map(Instant::toString),
                "troubles", described.troubles()));
        return fields;
    }
}
