package io.rookery.routing.route;

import static io.rookery.runtime.Quoting.quote;
import static java.util.concurrent.CompletableFuture.completedFuture;

import io.rookery.api.BrokerContext;
import io.rookery.api.config.ConfigEdit;
import io.rookery.api.config.TopicChange;
import io.rookery.api.config.TopicRule;
import io.rookery.api.metadata.InternalTopics;
import io.rookery.api.route.Caller;
import io.rookery.protocol.ApiException;
import io.rookery.protocol.ErrorCode;
import io.rookery.protocol.TopicNames;
import io.rookery.protocol.TopicPartition;
import io.rookery.protocol.Uuid;
import io.rookery.protocol.acl.AclOperation;
import io.rookery.protocol.acl.ResourceType;
import io.rookery.protocol.message.DescribeRoutesResponse;
import io.rookery.registry.configs.ConfigEntity;
import io.rookery.registry.configs.ConfigStore;
import io.rookery.replication.replica.Replicas;
import io.rookery.routing.RouteKeys;
import io.rookery.routing.definition.RouteDefinition;
import io.rookery.routing.definition.RouteSettings;
import io.rookery.routing.definition.RouteStart;
import io.rookery.routing.definition.StoredRoutes;
import io.rookery.runtime.Stages;
import io.rookery.selector.InvalidSelectorException;
import io.rookery.selector.Selector;
import io.rookery.settings.TopicSettings;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.CompletionStage;
import java.util.function.Predicate;
import java.util.function.Supplier;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** Checks what clients do to routes and to their sources, and pins where a new route starts. */
record RouteRule(BrokerContext context, Replicas replicas, Supplier<RouteSurvey> survey) implements TopicRule {
    private static final int MAX_ROUTES = 100;

    @Override
    public boolean concerns(Map<String, String> overrides) {
        return RouteKeys.anyIn(overrides.keySet());
    }

    @Override
    public CompletionStage<List<ConfigEdit>> checkSettings(TopicChange change) {
        List<RouteDefinition> before =
                change.before().map(RouteDefinition::allIn).orElse(List.of());
        Set<String> known = before.stream().map(RouteDefinition::name).collect(Collectors.toSet());
        Map<String, String> targets = change.after().members(RouteSettings.TO);
        requireTargets(change, targets.keySet(), known);
        List<String> added =
                targets.keySet().stream().filter(name -> !known.contains(name)).toList();
        if (!added.isEmpty() && targets.size() > MAX_ROUTES) {
            throw invalid("A topic can have %d routes. Remove one, or route on from one of its targets."
                    .formatted(MAX_ROUTES));
        }
        List<CompletionStage<Void>> checks = new ArrayList<>();
        targets.forEach((name, target) -> checks.add(checkRoute(change, name, target, added.contains(name))));

        List<RouteDefinition> removed = before.stream()
                .filter(route -> !targets.containsKey(route.name()))
                .toList();
        Map<String, Boolean> discards = change.after().members(RouteSettings.DISCARD_BACKLOG);
        checks.add(BacklogCheck.ofWholeTopic(removed.stream()
                        .filter(route -> !discards.getOrDefault(route.name(), false))
                        .toList())
                .require(survey, change.topic()));
        List<ConfigEdit> cleanUp = Stream.of(RouteSettings.START, RouteSettings.DISCARD_BACKLOG)
                .flatMap(family -> change.after().overrides().keySet().stream()
                        .filter(key -> family.memberIn(key)
                                .filter(name -> !targets.containsKey(name))
                                .isPresent()))
                .map(key -> ConfigEdit.of(ConfigEdit.Kind.DELETE, key, null))
                .toList();
        return Stages.all(checks)
                .thenCompose(passed -> startsOf(change, added))
                .thenApply(starts ->
                        Stream.concat(starts.stream(), cleanUp.stream()).toList());
    }

    /** The answer waits for the leaders, so that the records written after it are taken and read under the new settings. */
    @Override
    public CompletionStage<?> afterChange(String topic, Map<String, String> overrides) {
        List<RouteDefinition> routes = routesIn(overrides);
        return survey.get()
                .until(
                        topic,
                        false,
                        answers -> answers.partitions().stream().allMatch(partition -> runs(partition, routes)));
    }

    @Override
    public CompletionStage<?> checkDeleteTopic(Caller caller, String topic) {
        if (!context.features().areOn()
                || context.metadata().snapshot().topic(topic).isEmpty()) {
            return completedFuture(null);
        }
        return storedRoutesOf(topic)
                .thenCompose(routes -> BacklogCheck.ofWholeTopic(routes).require(survey, topic));
    }

    @Override
    public CompletionStage<?> checkDeleteRecords(Caller caller, TopicPartition partition, long offset) {
        if (replicas.find(partition)
                .filter(replica -> replica.isLeader()
                        && concerns(
                                replica.policy().settings(TopicSettings.class).overrides()))
                .isEmpty()) {
            return completedFuture(null);
        }
        return storedRoutesOf(partition.topic())
                .thenCompose(routes -> BacklogCheck.ofRecordsBelow(routes, partition.partition(), offset)
                        .require(survey, partition.topic()));
    }

    // A setting without its route would be accepted and do nothing, which a mistyped name makes likely.
    private static void requireTargets(TopicChange change, Set<String> routes, Set<String> known) {
        for (String key : change.after().overrides().keySet()) {
            Stream.of(RouteSettings.WHERE, RouteSettings.DELAY_MS, RouteSettings.FROM_BEGINNING)
                    .flatMap(family -> family.memberIn(key).stream())
                    .findAny()
                    .or(() -> RouteSettings.DISCARD_BACKLOG.memberIn(key).filter(name -> !known.contains(name)))
                    .filter(name -> !routes.contains(name))
                    .ifPresent(name -> {
                        throw invalid("%s belongs to no route. Set %s, or delete it with the route."
                                .formatted(key, RouteSettings.TO.keyOf(name)));
                    });
        }
    }

    private CompletionStage<Void> checkRoute(TopicChange change, String name, String target, boolean isNew) {
        if (!isNew && change.changes(RouteSettings.FROM_BEGINNING.keyOf(name)) && isFromBeginning(change, name)) {
            throw invalid("Route %s has started already. To copy the older records, remove it and add it again."
                    .formatted(quote(name)));
        }
        if (!isNew
                && Stream.of(RouteSettings.TO, RouteSettings.WHERE, RouteSettings.DELAY_MS)
                        .noneMatch(family -> change.changes(family.keyOf(name)))) {
            return completedFuture(null);
        }
        try {
            TopicNames.validate(target);
        } catch (ApiException impossible) {
            throw invalid(RouteSettings.TO.keyOf(name) + " names no topic. " + impossible.getMessage());
        }
        change.caller().require(AclOperation.READ, ResourceType.TOPIC, change.topic());
        change.caller().require(AclOperation.WRITE, ResourceType.TOPIC, target);
        for (String topic : List.of(change.topic(), target)) {
            if (InternalTopics.contains(topic)) {
                throw invalid("%s is an internal topic, which no route may read or write.".formatted(quote(topic)));
            }
        }
        String filter = change.after().members(RouteSettings.WHERE).getOrDefault(name, "");
        try {
            if (!filter.isEmpty()) {
                Selector.parse(filter);
            }
        } catch (InvalidSelectorException bad) {
            throw invalid(RouteSettings.WHERE.keyOf(name) + ": " + bad.getMessage());
        }
        return new StoredRoutes(new ConfigStore(context.registry()))
                .findLoop(change.topic(), target)
                .thenAccept(loop -> loop.ifPresent(topics -> {
                    throw invalid("Route %s would make a loop: %s. Choose another target."
                            .formatted(quote(name), String.join(" -> ", topics)));
                }));
    }

    // Every broker is asked, since one of an earlier release would neither run the route nor spare what it owes.
    private CompletionStage<List<ConfigEdit>> startsOf(TopicChange change, List<String> added) {
        if (added.isEmpty()) {
            return completedFuture(List.of());
        }
        boolean exists = change.before().isPresent();
        Predicate<RouteSurvey.Answers> isWhole = answers ->
                answers.gap().isEmpty() && (!exists || !answers.partitions().isEmpty());
        return survey.get().until(change.topic(), true, isWhole).thenApply(answers -> {
            if (!isWhole.test(answers)) {
                throw new ApiException(
                        ErrorCode.POLICY_VIOLATION,
                        "A route cannot be added now. " + answers.gap().orElse("The topic has no leaders yet.")
                                + " Try again.");
            }
            Map<Integer, RouteStart.Pin> pins = answers.partitions().stream()
                    .filter(partition -> exists && partition.endOffset() > 0)
                    .collect(Collectors.toMap(
                            DescribeRoutesResponse.Partition::partitionIndex,
                            partition -> new RouteStart.Pin(partition.endOffset(), partition.lastEpoch())));
            return added.stream()
                    .map(name -> ConfigEdit.of(
                            ConfigEdit.Kind.SET,
                            RouteSettings.START.keyOf(name),
                            new RouteStart(
                                            Uuid.random(context.environment().random()),
                                            isFromBeginning(change, name) ? Map.of() : pins)
                                    .storableText()))
                    .toList();
        });
    }

    // From ZooKeeper, since a setting that allows the loss may have been stored a moment ago. Settings that cannot be
    // read show no route, and must not keep their topic from being deleted.
    private CompletionStage<List<RouteDefinition>> storedRoutesOf(String topic) {
        ConfigEntity entity = ConfigEntity.topic(topic);
        return new ConfigStore(context.registry())
                .readAll(List.of(entity))
                .thenApply(stored -> routesIn(stored.getOrDefault(entity, Map.of())));
    }

    private List<RouteDefinition> routesIn(Map<String, String> overrides) {
        return concerns(overrides)
                ? RouteDefinition.allIn(TopicSettings.resolve(context.settings(), overrides))
                : List.of();
    }

    private static boolean runs(DescribeRoutesResponse.Partition partition, List<RouteDefinition> routes) {
        return partition.routes().size() == routes.size()
                && routes.stream()
                        .allMatch(route -> partition.routes().stream()
                                .anyMatch(running -> running.routeId().equals(route.id())
                                        && running.target().equals(route.target())
                                        && running.filter().equals(route.filter())
                                        && running.delayMs() == route.delayMillis()));
    }

    private static boolean isFromBeginning(TopicChange change, String name) {
        return change.after().members(RouteSettings.FROM_BEGINNING).getOrDefault(name, false);
    }

    private static ApiException invalid(String message) {
        return new ApiException(ErrorCode.INVALID_CONFIG, message);
    }
}
