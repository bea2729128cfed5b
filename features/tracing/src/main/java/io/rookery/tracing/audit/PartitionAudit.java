package io.rookery.tracing.audit;

import static java.util.concurrent.CompletableFuture.completedFuture;

import io.rookery.log.Log;
import io.rookery.log.TimestampedOffset;
import io.rookery.protocol.LeaderAndEpoch;
import io.rookery.protocol.message.AuditTopicResponse.Finding;
import io.rookery.protocol.message.AuditTopicResponse.GroupPeriod;
import io.rookery.protocol.message.AuditTopicResponse.Period;
import io.rookery.protocol.records.RecordExpiry;
import io.rookery.replication.read.TimeSearch;
import io.rookery.replication.replica.Replica;
import io.rookery.tracing.count.BatchCounter;
import io.rookery.tracing.count.CountCursor;
import io.rookery.tracing.count.ReadLoop;
import io.rookery.tracing.evidence.NoteGap;
import io.rookery.tracing.evidence.PartitionEvidence;
import io.rookery.tracing.note.CountNote;
import io.rookery.tracing.note.OffsetSet;
import io.rookery.tracing.note.OffsetSpan;
import io.rookery.tracing.query.QueryContext;
import io.rookery.tracing.verdict.PartitionVerdicts;
import io.rookery.tracing.verdict.Verdict;
import java.time.Instant;
import java.util.Iterator;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.concurrent.CompletionStage;
import java.util.function.Function;
import java.util.function.Supplier;

/**
 * Counts the records of one partition, on its leader. Where the count notes have holes it reads the log, so a lost note
 * costs time and not exactness. Its steps run one after another on the clients' readers.
 */
final class PartitionAudit {
    private final QueryContext context;
    private final AuditQuestion question;
    private final Replica replica;
    private final Log log;
    private final Supplier<CompletionStage<?>> pace;
    private final AuditTotals totals;
    private final RecordCounts counts = new RecordCounts();
    private final int leaderEpoch;
    private final long nowMillis;
    private final long startOffset;
    private final long endOffset;

    PartitionAudit(
            QueryContext context,
            AuditQuestion question,
            Replica replica,
            Supplier<CompletionStage<?>> pace,
            AuditTotals totals) {
        this.context = context;
        this.question = question;
        this.replica = replica;
        this.pace = pace;
        this.totals = totals;
        log = replica.log();
        leaderEpoch = replica.requireLeader(LeaderAndEpoch.NO_EPOCH).epoch();
        nowMillis = context.nowMillis();
        startOffset = log.startOffset();
        endOffset = log.lastStableOffset();
    }

    CompletionStage<Void> run(PartitionEvidence evidence, PartitionVerdicts judged, Optional<CountCursor> cursor) {
        counts.addPlain(new OffsetSpan(log.plainOffset(), endOffset));
        cursor.ifPresent(known -> counts.addPlain(new OffsetSpan(known.plainOffset(), known.offset())));
        evidence.counts().forEach(note -> counts.add(note, validEnd(note)));
        CompletionStage<Long> first = question.countsStored() ? firstOffset(cursor) : completedFuture(endOffset);
        return first.thenCompose(from -> audit(evidence, judged, new OffsetSpan(from, endOffset)));
    }

    private CompletionStage<Void> audit(PartitionEvidence evidence, PartitionVerdicts judged, OffsetSpan window) {
        List<Verdict> verdicts = judged.all().stream()
                .filter(verdict -> verdict.millis() >= question.sinceMillis())
                .toList();
        OffsetSet judgedOffsets =
                OffsetSet.of(verdicts.stream().map(this::stableSpan).toList());
        OffsetSet wanted = counts.unknown(judgedOffsets);
        wanted.addAll(counts.withoutNote(OffsetSet.of(window)));
        return inTurn(wanted.within(new OffsetSpan(startOffset, endOffset)), this::countFromLog)
                .thenCompose(done -> {
                    judgedOffsets.add(window);
                    counts.unknown(judgedOffsets)
                            .spans()
                            .forEach(span -> totals.addCaveat(
                                    "Offsets %d to %d of partition %d left the log uncounted. Each is taken for a record, so the counts may be too high."
                                            .formatted(span.from(), span.to() - 1, partition())));
                    counts.withoutNote(OffsetSet.of(window)).spans().forEach(this::assumeRecords);
                    verdicts.forEach(this::add);
                    addCaveats(evidence, window, verdicts);
                    return inTurn(List.copyOf(counts.piecesFrom(window.from())), this::addStored);
                });
    }

    private long validEnd(CountNote note) {
        return Math.min(endOffset, keptEnd(note));
    }

    /** From here on, a truncation has taken the note's records. */
    private long keptEnd(CountNote note) {
        long epochEnd =
                note.leaderEpoch() < 0 ? -1 : log.endOfEpoch(note.leaderEpoch()).endOffset();
        return epochEnd < 0 ? log.endOffset() : epochEnd;
    }

    /** The first that was stored in the time in question: by the notes if they tell, and else by the time index. */
    private CompletionStage<Long> firstOffset(Optional<CountCursor> cursor) {
        long since = question.sinceMillis();
        Optional<RecordCounts.Piece> first = counts.piecesFrom(0).stream()
                .filter(piece -> piece.note().millis() >= since)
                .findFirst();
        long noted = first.map(piece -> piece.span().from()).orElse(endOffset);
        long previous = first.map(piece -> piece.note().previousMillis())
                .or(() -> cursor.filter(known -> known.offset() >= endOffset).map(CountCursor::millis))
                .orElse(-1L);
        if (noted == 0 || (previous >= 0 && previous < since)) {
            return completedFuture(noted);
        }
        return new TimeSearch(replica, context.readers())
                .firstAtOrAfter(since)
                .thenApply(found ->
                        firstOffset(noted, found.map(TimestampedOffset::offset).orElse(endOffset)));
    }

    private long firstOffset(long noted, long indexed) {
        Optional<RecordCounts.Piece> earlier = counts.before(noted);
        if (earlier.isEmpty()
                && startOffset > 0
                && Math.min(indexed, noted) <= startOffset
                && startOffset < endOffset) {
            totals.addCaveat("Partition %d has no counts below offset %d, and no longer has those records."
                    .formatted(partition(), Math.min(indexed, noted)));
        }
        return Math.min(
                noted, Math.max(indexed, earlier.map(piece -> piece.span().to()).orElse(0L)));
    }

    private CompletionStage<?> countFromLog(OffsetSpan span) {
        long earliest =
                counts.before(span.from()).map(piece -> piece.note().millis()).orElse(0L);
        long latest =
                counts.after(span.to()).map(piece -> piece.note().millis()).orElse(nowMillis);
        return read(span, new BatchCounter.TimeBounds(offset -> earliest, latest), Optional.empty())
                .thenAccept(notes -> notes.forEach(note -> counts.add(note, endOffset)));
    }

    private CompletionStage<List<CountNote>> read(
            OffsetSpan span, BatchCounter.TimeBounds bounds, Optional<RecordExpiry> expiry) {
        var counter = new BatchCounter(partition(), CountCursor.at(span.from()), span.to(), bounds, expiry, nowMillis);
        return context.walker()
                .walk(replica, leaderEpoch, span, true, pace, read -> {
                    counter.add(read);
                    return true;
                })
                .thenApply(reached -> counter.finish());
    }

    private void assumeRecords(OffsetSpan span) {
        long millis =
                counts.after(span.to()).map(piece -> piece.note().millis()).orElse(nowMillis);
        counts.add(
                new CountNote(
                        partition(), span, millis, -1, -1, span.to(), List.of(), List.of(), CountNote.Expiries.NONE),
                endOffset);
    }

    private CompletionStage<?> addStored(RecordCounts.Piece piece) {
        OffsetSpan span = piece.span();
        long stored = counts.stored(span);
        if (piece.note().millis() < question.sinceMillis() || stored == 0) {
            return completedFuture(null);
        }
        return expiredIn(piece)
                .thenAccept(expired -> totals.add(
                        new Period(question.periodOf(piece.note().millis()), stored, counts.aborted(span), expired)));
    }

    /** What is in the log expires by today's settings. Of the rest, only the note can tell. */
    private CompletionStage<Long> expiredIn(RecordCounts.Piece piece) {
        CountNote.Expiries noted = piece.note().expiries();
        if (piece.span().from() < startOffset && noted.records() > 0) {
            if (noted.lastMillis() <= nowMillis
                    && piece.span().equals(piece.note().span())) {
                return completedFuture(noted.records());
            }
            if (noted.firstMillis() <= nowMillis) {
                totals.addCaveat("Of the records that have left partition %d, more may have expired than are counted."
                        .formatted(partition()));
            }
        }
        Optional<RecordExpiry> expiry = replica.policy().expiry();
        return expiry.isEmpty()
                ? completedFuture(0L)
                : read(piece.span().within(startOffset, endOffset), new BatchCounter.TimeBounds(offset -> 0, 0), expiry)
                        .thenApply(notes -> notes.stream()
                                .mapToLong(note -> note.expiries().records())
                                .sum());
    }

    /** An offset beyond the end has no record yet, or none that is decided. */
    private OffsetSpan stableSpan(Verdict verdict) {
        return verdict.span().within(0, endOffset);
    }

    private void add(Verdict verdict) {
        long records = counts.committed(stableSpan(verdict));
        if (records == 0) {
            return;
        }
        GroupPeriod.Builder period =
                GroupPeriod.builder().group(verdict.group()).startMs(question.periodOf(verdict.millis()));
        totals.add((switch (verdict.kind()) {
                    case COMMITTED -> period.committed(records);
                    case READ_AGAIN -> period.readAgain(records);
                    case SKIPPED -> period.skipped(records);
                    case REMOVED -> period.removed(records);
                    case UNKNOWN -> period.unknown(records);
                })
                .build());
        if (verdict.isMiss() || verdict.kind() == Verdict.Kind.UNKNOWN) {
            OffsetSpan span = counts.trimmed(stableSpan(verdict));
            totals.add(new Finding(
                    verdict.kind().name().toLowerCase(Locale.ROOT),
                    verdict.group(),
                    partition(),
                    span.from(),
                    span.to() - 1,
                    records,
                    verdict.millis(),
                    verdict.explain("them")));
        }
    }

    private void addCaveats(PartitionEvidence evidence, OffsetSpan window, List<Verdict> verdicts) {
        evidence.caveats().forEach(totals::addCaveat);
        if (log.endOffset() > 0) {
            evidence.gapsSince(question.sinceMillis()).map(NoteGap::describe).forEach(totals::addCaveat);
        }
        if (evidence.horizonMillis() > question.sinceMillis() && (window.size() > 0 || !verdicts.isEmpty())) {
            totals.addCaveat("The notes begin at %s. Groups are counted from then on."
                    .formatted(Instant.ofEpochMilli(evidence.horizonMillis())));
        }
        OffsetSet.of(evidence.counts().stream()
                        .filter(note -> note.millis() >= question.sinceMillis())
                        .map(note -> note.span().within(keptEnd(note), Long.MAX_VALUE))
                        .toList())
                .spans()
                .forEach(span -> totals.addCaveat(
                        "Partition %d lost the records at offsets %d to %d, as in an unclean election. They are not counted, and a group that was past them may have missed those that took their place."
                                .formatted(partition(), span.from(), span.to() - 1)));
        if (log.highWatermark() > log.lastStableOffset()) {
            totals.addCaveat(
                    "Partition %d has an open transaction, so its records from offset %d on are not counted yet."
                            .formatted(partition(), endOffset));
        }
    }

    private int partition() {
        return replica.id().partition();
    }

    private <T> CompletionStage<Void> inTurn(List<T> items, Function<T, CompletionStage<?>> step) {
        Iterator<T> left = items.iterator();
        return ReadLoop.repeat(
                context.readers(),
                () -> left.hasNext() ? step.apply(left.next()).thenApply(done -> true) : completedFuture(false));
    }
}
