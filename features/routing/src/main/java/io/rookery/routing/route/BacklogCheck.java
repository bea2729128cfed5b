package io.rookery.routing.route;

import static io.rookery.runtime.Quoting.quote;
import static java.util.concurrent.CompletableFuture.completedFuture;

import io.rookery.protocol.ApiException;
import io.rookery.protocol.ErrorCode;
import io.rookery.protocol.message.DescribeRoutesResponse;
import io.rookery.routing.definition.RouteDefinition;
import io.rookery.routing.definition.RouteSettings;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.concurrent.CompletionStage;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Function;
import java.util.function.Supplier;

/**
 * Refuses a request that would lose what routes still owe, and says how much that is. A route that keeps up always owes
 * its last few records, so it gets a few seconds to pass those that were there when the request came.
 */
final class BacklogCheck {
    private final List<RouteDefinition> routes;
    private final Function<DescribeRoutesResponse.Partition, OptionalLong> deletedBelow;
    private final Map<Integer, Long> limits = new ConcurrentHashMap<>();
    private final boolean needsAll;

    private BacklogCheck(
            List<RouteDefinition> routes,
            Function<DescribeRoutesResponse.Partition, OptionalLong> deletedBelow,
            boolean needsAll) {
        this.routes = routes.stream().filter(route -> !route.discardsBacklog()).toList();
        this.deletedBelow = deletedBelow;
        this.needsAll = needsAll;
    }

    static BacklogCheck ofWholeTopic(List<RouteDefinition> routes) {
        return new BacklogCheck(routes, partition -> OptionalLong.of(partition.endOffset()), true);
    }

    /** For a partition that this broker leads. */
    static BacklogCheck ofRecordsBelow(List<RouteDefinition> routes, int index, long offset) {
        return new BacklogCheck(
                routes,
                partition -> partition.partitionIndex() != index
                        ? OptionalLong.empty()
                        : OptionalLong.of(offset < 0 ? partition.endOffset() : Math.min(offset, partition.endOffset())),
                false);
    }

    CompletionStage<Void> require(Supplier<RouteSurvey> survey, String topic) {
        if (routes.isEmpty()) {
            return completedFuture(null);
        }
        return survey.get()
                .until(topic, false, answers -> objection(answers).isEmpty())
                .thenAccept(answers -> objection(answers).ifPresent(reason -> {
                    throw new ApiException(ErrorCode.POLICY_VIOLATION, reason);
                }));
    }

    private Optional<String> objection(RouteSurvey.Answers answers) {
        List<DescribeRoutesResponse.Partition> concerned = new ArrayList<>();
        for (DescribeRoutesResponse.Partition partition : answers.partitions()) {
            deletedBelow.apply(partition).ifPresent(limit -> {
                limits.putIfAbsent(partition.partitionIndex(), limit);
                concerned.add(partition);
            });
        }
        if (concerned.isEmpty() || (needsAll && answers.gap().isPresent())) {
            return Optional.of(unknown(routes.get(0), answers.gap().orElse("No leader has answered.")));
        }
        return routes.stream()
                .flatMap(route -> objection(route, concerned).stream())
                .findFirst();
    }

    private Optional<String> objection(RouteDefinition route, List<DescribeRoutesResponse.Partition> partitions) {
        long waiting = 0;
        long unread = 0;
        boolean owes = false;
        for (DescribeRoutesResponse.Partition partition : partitions) {
            long limit = limits.getOrDefault(partition.partitionIndex(), 0L);
            Optional<DescribeRoutesResponse.Progress> progress = partition.routes().stream()
                    .filter(each -> each.routeId().equals(route.id()) && each.owedOffset() >= 0)
                    .findAny();
            if (progress.isEmpty()) {
                // The cursor comes first, since a truncation can take it below the route's start.
                if (limit <= route.start().of(partition.partitionIndex()).offset()) {
                    continue;
                }
                return Optional.of(unknown(
                        route,
                        "The leader of partition " + partition.partitionIndex() + " has not loaded its cursor."));
            }
            if (progress.get().owedOffset() < limit) {
                owes = true;
                waiting += progress.get().waitingRecords();
                unread += progress.get().unreadOffsets();
            }
        }
        if (!owes) {
            return Optional.empty();
        }
        return Optional.of(
                "Route %s still owes %s records that would be lost: %d wait for their time, and %d offsets are unread. Let it deliver them, or set %s=true."
                        .formatted(quote(route.name()), quote(route.target()), waiting, unread, discardKey(route)));
    }

    private static String unknown(RouteDefinition route, String reason) {
        return "What route %s still owes is not known. %s Try again, or set %s=true."
                .formatted(quote(route.name()), reason, discardKey(route));
    }

    private static String discardKey(RouteDefinition route) {
        return RouteSettings.DISCARD_BACKLOG.keyOf(route.name());
    }
}
