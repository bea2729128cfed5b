package io.rookery.console.view;

import io.rookery.console.route.ConsoleRoute;
import io.rookery.console.visitor.ConsoleException;
import io.rookery.console.visitor.VisitorClient;
import io.rookery.protocol.message.DescribeRoutesRequest;
import io.rookery.protocol.message.DescribeRoutesResponse.Progress;
import io.rookery.protocol.message.MetadataResponse;
import io.rookery.runtime.Quoting;
import io.rookery.runtime.Stages;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.concurrent.CompletionStage;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** A topic's routes: what each has yet to copy, and what holds it up. */
public final class RoutesView {
    /** The silent partitions have no leader that answers. */
    record Shown(List<Row> routes, List<Integer> silent, long nowMillis) {}

    /** The counts leave out the partitions in which the route's progress is unknown. */
    record Row(
            String name,
            String target,
            String filter,
            long delayMillis,
            long waiting,
            long unread,
            int unknownPartitions,
            @Nullable Long nextDueMillis,
            List<Trouble> troubles) {}

    record Trouble(String reason, List<Integer> partitions, long millis) {}

    private RoutesView() {}

    public static ConsoleRoute route() {
        return ConsoleRoute.view("routes", visit -> {
            String name = visit.text("topic");
            return visit.client()
                    .topic(name)
                    .thenCompose(topic -> survey(visit.client().impatient(), name, topic));
        });
    }

    private static CompletionStage<Shown> survey(VisitorClient client, String name, MetadataResponse.Topic topic) {
        var request = new DescribeRoutesRequest(List.of(name));
        return Stages.all(topic.partitions().stream()
                        .map(MetadataResponse.Partition::leaderId)
                        .filter(leader -> leader >= 0)
                        .distinct()
                        .map(leader -> client.ask(leader, request, 0))
                        .toList())
                .thenApply(answers -> {
                    Map<Integer, List<Progress>> told = new HashMap<>();
                    answers.stream().flatMap(Optional::stream).forEach(answer -> {
                        ConsoleException.check(
                                "show the routes of " + Quoting.quote(name), answer.errorCode(), answer.errorMessage());
                        answer.partitions()
                                .forEach(partition -> told.put(partition.partitionIndex(), partition.routes()));
                    });
                    return show(
                            topic, told, client.context().environment().clock().wallMillis());
                });
    }

    private static Shown show(MetadataResponse.Topic topic, Map<Integer, List<Progress>> told, long nowMillis) {
        Map<String, SortedMap<Integer, Progress>> routes = new TreeMap<>();
        told.forEach((partition, all) -> all.forEach(progress ->
                routes.computeIfAbsent(progress.name(), any -> new TreeMap<>()).put(partition, progress)));
        return new Shown(
                routes.values().stream()
                        .map(route -> row(route, topic.partitions().size()))
                        .toList(),
                topic.partitions().stream()
                        .map(MetadataResponse.Partition::partitionIndex)
                        .filter(index -> !told.containsKey(index))
                        .sorted()
                        .toList(),
                nowMillis);
    }

    private static Row row(SortedMap<Integer, Progress> route, int partitions) {
        Progress any = route.values().iterator().next();
        List<Progress> known =
                route.values().stream().filter(each -> each.owedOffset() >= 0).toList();
        Map<String, List<Map.Entry<Integer, Progress>>> byReason = route.entrySet().stream()
                .filter(each -> !each.getValue().trouble().isEmpty())
                .collect(Collectors.groupingBy(each -> each.getValue().trouble(), TreeMap::new, Collectors.toList()));
        return new Row(
                any.name(),
                any.target(),
                any.filter(),
                any.delayMs(),
                known.stream().mapToLong(Progress::waitingRecords).sum(),
                known.stream().mapToLong(Progress::unreadOffsets).sum(),
                partitions - known.size(),
                known.stream()
                        .map(Progress::nextDueMs)
                        .filter(millis -> millis >= 0)
                        .min(Long::compare)
                        .orElse(null),
                byReason.entrySet().stream()
                        .map(held -> new Trouble(
                                held.getKey(),
                                held.getValue().stream().map(Map.Entry::getKey).toList(),
                                held.getValue().stream()
                                        .mapToLong(each -> each.getValue().troubleMs())
                                        .max()
                                        .orElse(0)))
                        .toList());
    }
}
