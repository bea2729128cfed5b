package io.rookery.console.action;

import io.rookery.console.action.SeekGroupAction.Move;
import io.rookery.console.action.SeekGroupAction.Plan;
import io.rookery.console.action.SeekGroupAction.Wanted;
import io.rookery.console.queue.QueueSurvey;
import io.rookery.console.route.ConsoleRoute;
import io.rookery.console.visitor.ConsoleException;
import io.rookery.protocol.ErrorCode;
import io.rookery.protocol.Grouping;
import io.rookery.protocol.TopicPartition;
import io.rookery.protocol.message.AlterShareGroupOffsetsRequest;
import io.rookery.protocol.message.AlterShareGroupOffsetsResponse;
import io.rookery.queues.settings.ShareSettings;
import java.util.HashMap;
import java.util.Map;

/** Sets where a queue starts. As for a group, a plan is made first, and exactly its offsets are stored. */
public final class SeekQueueAction {
    private SeekQueueAction() {}

    public static ConsoleRoute planRoute() {
        return ConsoleRoute.action(
                "plan-seek-queue",
                Wanted.class,
                (visit, wanted) -> QueueSurvey.of(visit.client(), wanted.group())
                        .thenCompose(queue -> {
                            Map<TopicPartition, Long> starts = new HashMap<>();
                            queue.parts()
                                    .forEach((id, part) ->
                                            starts.put(id, part.summary().startOffset()));
                            return SeekGroupAction.plan(visit.client(), wanted, starts)
                                    .thenApply(plan -> check(plan, queue));
                        }));
    }

    public static ConsoleRoute route() {
        return ConsoleRoute.action(
                "seek-queue",
                Plan.class,
                (visit, plan) -> QueueSurvey.of(visit.client(), plan.group())
                        .thenApply(queue -> check(plan, queue))
                        .thenCompose(checked -> visit.client().coordinatorOf(plan.group()))
                        .thenCompose(coordinator -> visit.client()
                                .send(coordinator, request(plan), 0)
                                .exceptionally(unanswered -> {
                                    throw new ConsoleException(
                                            503, "The seek was not confirmed. Look at the queue before you try again.");
                                }))
                        .thenApply(answer -> finish(plan, answer)));
    }

    private static Plan check(Plan plan, QueueSurvey queue) {
        for (Move move : plan.moves()) {
            TopicPartition id = SeekGroupAction.idOf(move);
            var state = queue.require(id, "seek in").map(QueueSurvey.Part::summary);
            if (move.to() < 0) {
                throw ConsoleException.invalid("An offset cannot be negative.");
            }
            if (state.map(known -> known.startOffset()).orElse(SeekGroupAction.NO_OFFSET) != move.from()) {
                throw new ConsoleException(
                        409, "The queue has moved in " + id + " since this plan was made. Plan the seek again.");
            }
            // A seek replaces the state, which is all that knows of them.
            if (state.filter(known -> known.deadLettersWaiting() > 0).isPresent()) {
                throw new ConsoleException(
                        409,
                        "Cannot seek in %s. It has dead letters still to write. To give them up, unset the group's %s."
                                .formatted(id, ShareSettings.DEAD_LETTER_TOPIC.name()));
            }
        }
        return plan;
    }

    private static AlterShareGroupOffsetsRequest request(Plan plan) {
        return new AlterShareGroupOffsetsRequest(
                plan.group(),
                Grouping.byTopic(
                        plan.moves(),
                        Move::topic,
                        (topic, moves) -> new AlterShareGroupOffsetsRequest.Topic(
                                topic,
                                moves.stream()
                                        .map(move -> new AlterShareGroupOffsetsRequest.Partition(
                                                move.partition(), move.to()))
                                        .toList())));
    }

    private static Plan finish(Plan plan, AlterShareGroupOffsetsResponse answer) {
        ConsoleException.check(
                "seek the queue",
                answer.errorCode(),
                answer.errorCode() == ErrorCode.NON_EMPTY_GROUP
                        ? "It has members. Stop its workers first."
                        : answer.errorMessage());
        long moved = answer.responses().stream()
                .flatMap(topic -> topic.partitions().stream())
                .filter(partition -> partition.errorCode() == ErrorCode.NONE)
                .count();
        String others = moved == 0 ? "" : ", though %d other partitions have moved".formatted(moved);
        answer.responses()
                .forEach(topic -> topic.partitions()
                        .forEach(partition -> ConsoleException.check(
                                "seek the queue in " + new TopicPartition(topic.topicName(), partition.partitionIndex())
                                        + others,
                                partition.errorCode(),
                                partition.errorMessage())));
        return plan;
    }
}
