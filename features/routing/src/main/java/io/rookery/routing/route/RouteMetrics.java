package io.rookery.routing.route;

import io.rookery.api.metrics.MetricSink;
import io.rookery.protocol.TopicPartition;
import io.rookery.protocol.message.DescribeRoutesResponse;
import io.rookery.routing.delivery.RouteCounts;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.LongBinaryOperator;
import java.util.function.ToLongFunction;

/** Sums each route up over the partitions that this broker leads. */
final class RouteMetrics {
    private final Map<Map<String, String>, List<DescribeRoutesResponse.Progress>> routes = new LinkedHashMap<>();

    private RouteMetrics() {}

    static void report(
            Map<TopicPartition, List<DescribeRoutesResponse.Progress>> led,
            RouteCounts counts,
            long nowMillis,
            MetricSink sink) {
        var metrics = new RouteMetrics();
        led.forEach((partition, routes) -> routes.forEach(route -> metrics.routes
                .computeIfAbsent(Map.of("topic", partition.topic(), "route", route.name()), labels -> new ArrayList<>())
                .add(route)));
        sink.labelledGauges(
                "rookery_route_held_up_partitions",
                "Source partitions in which the route is held up.",
                metrics.each(route -> route.trouble().isEmpty() ? 0 : 1, Long::sum));
        sink.labelledGauges(
                "rookery_route_waiting_records",
                "Records that the route has read, and that wait for their time.",
                metrics.each(DescribeRoutesResponse.Progress::waitingRecords, Long::sum));
        sink.labelledGauges(
                "rookery_route_unread_offsets",
                "Committed offsets that the route has yet to read.",
                metrics.each(DescribeRoutesResponse.Progress::unreadOffsets, Long::sum));
        sink.labelledGauges(
                "rookery_route_overdue_seconds",
                "How long the route's most overdue waiting record has been due, to a second.",
                metrics.each(route -> route.nextDueMs() < 0 ? 0 : (nowMillis - route.nextDueMs()) / 1000, Math::max));
        sink.counter(
                "rookery_route_copied_records",
                "Records that this broker's routes have written to their targets.",
                counts.copied().get());
        sink.counter(
                "rookery_route_expired_records",
                "Records that had expired when a route was to deliver them.",
                counts.expired().get());
        sink.counter(
                "rookery_route_abandoned_steps",
                "Steps of routes that could not be finished as planned, and were planned again.",
                counts.abandonedSteps().get());
    }

    private Map<Map<String, String>, Long> each(
            ToLongFunction<DescribeRoutesResponse.Progress> value, LongBinaryOperator combine) {
        Map<Map<String, String>, Long> series = new LinkedHashMap<>();
        routes.forEach((labels, partitions) ->
                series.put(labels, partitions.stream().mapToLong(value).reduce(0, combine)));
        return series;
    }
}
