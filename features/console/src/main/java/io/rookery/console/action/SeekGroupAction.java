package io.rookery.console.action;

import static java.util.Objects.requireNonNull;
import static java.util.concurrent.CompletableFuture.completedFuture;

import io.rookery.api.route.AuditEntry;
import io.rookery.console.route.ConsoleRoute;
import io.rookery.console.survey.OffsetRange;
import io.rookery.console.survey.OffsetRanges;
import io.rookery.console.visitor.ConsoleException;
import io.rookery.console.visitor.VisitorClient;
import io.rookery.protocol.ErrorCode;
import io.rookery.protocol.Grouping;
import io.rookery.protocol.TopicPartition;
import io.rookery.protocol.Uuid;
import io.rookery.protocol.message.Api;
import io.rookery.protocol.message.MetadataResponse;
import io.rookery.protocol.message.OffsetCommitRequest;
import io.rookery.protocol.message.OffsetCommitResponse;
import io.rookery.runtime.Quoting;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.concurrent.CompletionStage;

/** Sets where a group reads next. A plan is made first, and exactly the offsets that it has shown are committed. */
public final class SeekGroupAction {
    private static final int VERSION = 8;
    static final long NO_OFFSET = -1;

    enum Target {
        OLDEST,
        NEWEST,
        OFFSET,
        TIME
    }

    /** An empty topic stands for those in which the group has offsets, and the partition -1 for all. */
    record Wanted(String group, String topic, int partition, Target to, long at) {}

    /** Without a commit, it is from -1. */
    record Move(String topic, int partition, long from, long to) {}

    record Plan(String group, List<Move> moves) {}

    private SeekGroupAction() {}

    public static ConsoleRoute planRoute() {
        return ConsoleRoute.action(
                "plan-seek",
                Wanted.class,
                (visit, wanted) -> visit.client()
                        .coordinatorOf(wanted.group())
                        .thenCompose(coordinator -> visit.client().committedOffsets(coordinator, wanted.group()))
                        .thenCompose(committed -> plan(visit.client(), wanted, committed)));
    }

    public static ConsoleRoute route() {
        return ConsoleRoute.action(
                "seek",
                Plan.class,
                (visit, plan) -> visit.client()
                        .coordinatorOf(plan.group())
                        .thenCompose(coordinator -> visit.client()
                                .committedOffsets(coordinator, plan.group())
                                .thenCompose(committed -> commit(visit.client(), coordinator, plan, committed))));
    }

    static CompletionStage<Plan> plan(VisitorClient client, Wanted wanted, Map<TopicPartition, Long> committed) {
        if (wanted.at() < 0) {
            throw ConsoleException.invalid("An offset or a time cannot be negative.");
        }
        List<String> topics = wanted.topic().isEmpty()
                ? committed.keySet().stream()
                        .map(TopicPartition::topic)
                        .distinct()
                        .toList()
                : List.of(wanted.topic());
        return client.describe(topics).thenCompose(described -> {
            List<TopicPartition> partitions = new ArrayList<>();
            for (MetadataResponse.Topic topic : described.topics()) {
                String name = requireNonNull(topic.name());
                ConsoleException.check("seek in topic " + Quoting.quote(name), topic.errorCode(), null);
                topic.partitions().stream()
                        .map(MetadataResponse.Partition::partitionIndex)
                        .filter(index -> wanted.partition() < 0 || index == wanted.partition())
                        .forEach(index -> partitions.add(new TopicPartition(name, index)));
            }
            if (partitions.isEmpty()) {
                throw ConsoleException.invalid(
                        "There is nothing to seek in. Name a topic, and a partition that it has.");
            }
            return OffsetRanges.of(partitions, client)
                    .thenCompose(ranges -> targets(client, wanted, ranges))
                    .thenApply(targets -> new Plan(
                            wanted.group(),
                            partitions.stream()
                                    .sorted()
                                    .map(id -> move(id, committed, targets))
                                    .toList()));
        });
    }

    private static CompletionStage<Map<TopicPartition, Long>> targets(
            VisitorClient client, Wanted wanted, Map<TopicPartition, OffsetRange> ranges) {
        if (wanted.to() == Target.TIME) {
            return OffsetRanges.firstAt(wanted.at(), ranges, client);
        }
        Map<TopicPartition, Long> targets = new HashMap<>();
        ranges.forEach((id, range) -> {
            if (wanted.to() == Target.OFFSET && (wanted.at() < range.start() || wanted.at() > range.end())) {
                throw ConsoleException.invalid("%s has no offset %d. Choose one from %d to %d."
                        .formatted(id, wanted.at(), range.start(), range.end()));
            }
            targets.put(
                    id,
                    wanted.to() == Target.OFFSET
                            ? wanted.at()
                            : wanted.to() == Target.OLDEST ? range.start() : range.end());
        });
        return completedFuture(targets);
    }

    private static Move move(
            TopicPartition id, Map<TopicPartition, Long> committed, Map<TopicPartition, Long> targets) {
        Long target = targets.get(id);
        if (target == null) {
            throw new ConsoleException(503, "Cannot seek in " + id + ". It has no leader that answers.");
        }
        return new Move(id.topic(), id.partition(), committed.getOrDefault(id, NO_OFFSET), target);
    }

    private static CompletionStage<Plan> commit(
            VisitorClient client, int coordinator, Plan plan, Map<TopicPartition, Long> committed) {
        for (Move move : plan.moves()) {
            if (move.to() < 0) {
                throw ConsoleException.invalid("An offset cannot be negative.");
            }
            if (committed.getOrDefault(idOf(move), NO_OFFSET) != move.from()) {
                throw new ConsoleException(
                        409,
                        "The group has committed in " + idOf(move) + " since this plan was made. Plan the seek again.");
            }
        }
        var request = OffsetCommitRequest.builder()
                .groupId(plan.group())
                .topics(Grouping.byTopic(
                        plan.moves(),
                        Move::topic,
                        (topic, moves) -> new OffsetCommitRequest.Topic(
                                topic,
                                Uuid.ZERO,
                                moves.stream()
                                        .map(move -> OffsetCommitRequest.Partition.builder()
                                                .partitionIndex(move.partition())
                                                .committedOffset(move.to())
                                                .build())
                                        .toList())))
                .build();
        return client.send(coordinator, request, VERSION)
                .exceptionally(unanswered -> OffsetCommitResponse.DEFAULT)
                .thenApply(answer -> finish(client, plan, answer));
    }

    private static Plan finish(VisitorClient client, Plan plan, OffsetCommitResponse answer) {
        Map<TopicPartition, ErrorCode> outcomes = new HashMap<>();
        answer.topics()
                .forEach(topic -> topic.partitions()
                        .forEach(each -> outcomes.put(
                                new TopicPartition(topic.name(), each.partitionIndex()), each.errorCode())));
        SortedMap<TopicPartition, ErrorCode> failures = new TreeMap<>();
        for (Move move : plan.moves()) {
            ErrorCode outcome = outcomes.getOrDefault(idOf(move), ErrorCode.REQUEST_TIMED_OUT);
            if (outcome != ErrorCode.GROUP_AUTHORIZATION_FAILED && outcome != ErrorCode.TOPIC_AUTHORIZATION_FAILED) {
                client.audit(
                        Api.OFFSET_COMMIT,
                        AuditEntry.of(
                                outcome,
                                "group",
                                plan.group(),
                                "partition",
                                idOf(move),
                                "from",
                                move.from(),
                                "to",
                                move.to()));
            }
            if (outcome != ErrorCode.NONE) {
                failures.put(idOf(move), outcome);
            }
        }
        if (failures.isEmpty()) {
            return plan;
        }
        ErrorCode error = requireNonNull(failures.get(failures.firstKey()));
        int moved = plan.moves().size() - failures.size();
        throw ConsoleException.of(
                moved == 0
                        ? "seek the group"
                        : "seek the group in %s, though %d other partitions have moved"
                                .formatted(failures.firstKey(), moved),
                error,
                switch (error) {
                    case UNKNOWN_MEMBER_ID, ILLEGAL_GENERATION, REBALANCE_IN_PROGRESS ->
                        "It has members. Stop its consumers first.";
                    case REQUEST_TIMED_OUT ->
                        "The commit was not confirmed. Look at the group's offsets before you try again.";
                    default -> null;
                });
    }

    static TopicPartition idOf(Move move) {
        return new TopicPartition(move.topic(), move.partition());
    }
}
