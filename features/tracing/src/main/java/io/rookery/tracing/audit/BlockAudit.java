package io.rookery.tracing.audit;

import static java.util.Objects.requireNonNull;
import static java.util.concurrent.CompletableFuture.completedFuture;

import io.rookery.replication.replica.Replica;
import io.rookery.runtime.Stages;
import io.rookery.tracing.count.CountCursor;
import io.rookery.tracing.evidence.EvidenceReader;
import io.rookery.tracing.evidence.PartitionEvidence;
import io.rookery.tracing.query.QueryContext;
import io.rookery.tracing.verdict.PartitionVerdicts;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CompletionStage;
import java.util.function.Supplier;
import java.util.stream.IntStream;

/** Audits some partitions that this broker leads, and whose notes have one key. */
record BlockAudit(
        QueryContext context, AuditQuestion question, List<Integer> partitions, Supplier<CompletionStage<?>> pace) {
    CompletionStage<AuditTotals> run() {
        List<Replica> replicas = partitions.stream()
                .map(partition -> context.led(question.topic(), partition))
                .toList();
        long since = Math.max(0, question.sinceMillis() - QueryContext.LOOK_BACK_MILLIS);
        return Stages.all(replicas.stream().map(context.counter()::countNow).toList())
                .thenCompose(cursors -> attempt(replicas, cursors, since));
    }

    private CompletionStage<AuditTotals> attempt(
            List<Replica> replicas, List<Optional<CountCursor>> cursors, long sinceMillis) {
        // Taken before the groups' offsets, or one that has just kept ahead of a removal would seem to be behind it.
        List<Long> starts =
                replicas.stream().map(replica -> replica.log().startOffset()).toList();
        return new EvidenceReader(context.sources(), question.topic(), partitions, -1, pace)
                .readSince(sinceMillis)
                .thenCompose(all -> {
                    List<PartitionEvidence> evidence = partitions.stream()
                            .map(partition -> requireNonNull(all.get(partition)))
                            .toList();
                    List<PartitionVerdicts> verdicts = IntStream.range(0, partitions.size())
                            .mapToObj(index -> new PartitionVerdicts(
                                    evidence.get(index),
                                    starts.get(index),
                                    cursors.get(index)
                                            .map(CountCursor::startOffset)
                                            .orElse(0L),
                                    context.nowMillis(),
                                    question.groups()))
                            .toList();
                    if (sinceMillis > 0 && verdicts.stream().anyMatch(PartitionVerdicts::needsEarlierNotes)) {
                        return attempt(replicas, cursors, 0);
                    }
                    var totals = new AuditTotals();
                    CompletionStage<Void> counted = completedFuture(null);
                    for (int next = 0; next < partitions.size(); next++) {
                        int index = next;
                        counted = counted.thenComposeAsync(
                                earlier -> new PartitionAudit(context, question, replicas.get(index), pace, totals)
                                        .run(evidence.get(index), verdicts.get(index), cursors.get(index)),
                                context.readers());
                    }
                    return counted.thenApply(done -> totals);
                });
    }
}
