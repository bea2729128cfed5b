package io.rookery.console.action;

import static java.util.concurrent.CompletableFuture.completedFuture;

import io.rookery.console.queue.QueueSurvey;
import io.rookery.console.route.ConsoleRoute;
import io.rookery.console.visitor.ConsoleException;
import io.rookery.console.visitor.VisitorClient;
import io.rookery.protocol.message.RedriveShareRecordsRequest;
import io.rookery.queues.redrive.DeadLetter;
import io.rookery.queues.redrive.PartitionRedrive;
import io.rookery.queues.redrive.QueueRedrive;
import io.rookery.runtime.Stages;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.concurrent.CompletionException;
import java.util.concurrent.CompletionStage;

/** Sends back exactly the dead letters that the page has listed, but for those that were sent back meanwhile. */
public final class RedriveAction {
    private static final int MAX_LETTERS = 10_000;

    /** The topic is the dead-letter topic, and the letters are in its order. */
    record Wanted(
            String group,
            String topic,
            String topicId,
            List<DeadLetter> letters,
            boolean skipMissing,
            boolean dryRun) {}

    /** Those that are pending were so before it began. Those that are missing have no record in their topic any more. */
    record Outcome(Map<String, Integer> pending, int sent, int unfinished, List<DeadLetter> missing) {}

    private RedriveAction() {}

    public static ConsoleRoute route() {
        return ConsoleRoute.action("redrive", Wanted.class, (visit, wanted) -> {
            if (wanted.letters().size() > MAX_LETTERS) {
                throw ConsoleException.invalid(
                        "The console sends back at most %d dead letters. Use 'rookery queue redrive'."
                                .formatted(MAX_LETTERS));
            }
            VisitorClient client = visit.client();
            return client.topic(wanted.topic()).thenCompose(topic -> {
                if (!topic.topicId().toString().equals(wanted.topicId())) {
                    throw new ConsoleException(
                            409,
                            "The dead-letter topic has been deleted and created again. List its dead letters again.");
                }
                return QueueSurvey.of(client, wanted.group())
                        .thenCompose(queue -> run(client, wanted, queue.redrive(wanted.group(), topic.topicId())));
            });
        });
    }

    private static CompletionStage<Outcome> run(VisitorClient client, Wanted wanted, QueueRedrive redrive) {
        wanted.letters().forEach(redrive::add);
        Map<String, Integer> pending = new TreeMap<>();
        CompletionStage<Void> done = completedFuture(null);
        for (PartitionRedrive partition : redrive.partitions()) {
            if (partition.pending() > 0) {
                pending.merge(partition.id().toString(), partition.pending(), Integer::sum);
                done = wanted.dryRun()
                        ? done
                        : done.thenCompose(previous -> send(client, partition, wanted.skipMissing()));
            }
        }
        return done.handle((all, failure) -> {
            if (failure == null) {
                return new Outcome(pending, redrive.sent(), redrive.unfinished(), redrive.missing());
            }
            if (Stages.cause(failure) instanceof ConsoleException refusal
                    && (redrive.sent() > 0 || refusal.status() == 503)) {
                throw new ConsoleException(
                        refusal.status(),
                        "%s At least %d were sent back. If you try again, none is sent twice."
                                .formatted(refusal.getMessage(), redrive.sent()));
            }
            throw new CompletionException(Stages.cause(failure));
        });
    }

    private static CompletionStage<Void> send(VisitorClient client, PartitionRedrive partition, boolean skipsMissing) {
        Optional<RedriveShareRecordsRequest> next = partition.nextRequest(skipsMissing);
        if (next.isEmpty()) {
            return completedFuture(null);
        }
        int leader = client.metadata()
                .snapshot()
                .partition(partition.id())
                .map(state -> state.term().leader())
                .filter(id -> id >= 0)
                .orElseThrow(
                        () -> new ConsoleException(503, "Cannot redrive " + partition.id() + ". It has no leader."));
        return client.send(leader, next.get(), 0).thenCompose(answer -> {
            ConsoleException.check("redrive " + partition.id(), answer.errorCode(), answer.errorMessage());
            partition.take(next.get(), answer);
            return send(client, partition, skipsMissing);
        });
    }
}
