package io.rookery.tracing.verdict;

import io.rookery.api.trace.ClientIdentity;
import io.rookery.api.trace.GroupPositions;
import io.rookery.api.trace.RangeEvent;
import io.rookery.api.trace.RangeObserver;
import io.rookery.tracing.evidence.NoteGap;
import io.rookery.tracing.note.OffsetSet;
import io.rookery.tracing.note.OffsetSpan;
import io.rookery.tracing.note.RangeNote;
import io.rookery.tracing.verdict.Verdict.Kind;
import io.rookery.tracing.verdict.Verdict.Reason;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Predicate;
import java.util.stream.Collectors;

/**
 * Decides what one consumer group has done in one partition. That its offset has passed a record is a replicated fact.
 * That it skipped the record needs evidence: a reset, a jump of its own client, or complete notes without a fetch.
 */
final class GroupJudge {
    private final PartitionVerdicts partition;
    private final PartitionFetches fetches;
    private final String group;
    private final Optional<GroupPositions.Committed> present;
    private final List<RangeNote> commits;
    private final Set<ClientIdentity> members;
    private final OffsetSet read = new OffsetSet();
    private final OffsetSet missed = new OffsetSet();
    // Counted as read again when they were fetched, and so not when they are committed.
    private OffsetSet refetched = new OffsetSet();
    private long position = RangeObserver.NO_OFFSET;
    private long resetMillis = NoteGap.EVER;

    GroupJudge(
            PartitionVerdicts partition,
            String group,
            List<RangeNote> noted,
            Optional<GroupPositions.Committed> present) {
        this.partition = partition;
        this.group = group;
        this.present = present;
        fetches = partition.fetches();
        commits = CommitChain.of(noted, present);
        members = noted.stream()
                .filter(note -> note.event() == RangeEvent.MEMBER_COMMIT)
                .map(RangeNote::client)
                .collect(Collectors.toSet());
    }

    void judge() {
        if (!commits.isEmpty() && commits.get(0).from() >= 0) {
            position = commits.get(0).from();
            read.add(new OffsetSpan(0, position));
        }
        Deque<RangeNote> ownFetches = new ArrayDeque<>(fetches.onlyOf(group));
        Map<ClientIdentity, Long> refetchEnds = new HashMap<>();
        for (RangeNote commit : commits) {
            while (!ownFetches.isEmpty() && ownFetches.element().firstMillis() <= commit.lastMillis()) {
                onFetch(ownFetches.remove(), refetchEnds);
            }
            onCommit(commit);
        }
        ownFetches.forEach(fetch -> onFetch(fetch, refetchEnds));
        // Whatever it has fetched of these, it cannot come back to them.
        present.map(now -> commits.isEmpty() ? now.offset() : position)
                .filter(offset -> offset >= 0)
                .ifPresent(offset -> addRemoved(
                        OffsetSet.of(new OffsetSpan(offset, partition.removals().startOffset()))
                                .without(read)));
    }

    /** A client that goes back below the committed offset reads again. Above it, that may be a prefetch that it dropped. */
    private void onFetch(RangeNote fetch, Map<ClientIdentity, Long> refetchEnds) {
        if (fetch.isJump() || fetch.number() < 0) {
            refetchEnds.put(fetch.client(), fetch.number() > fetch.from() ? Math.min(fetch.number(), position) : 0);
        }
        var span = new OffsetSpan(fetch.from(), Math.min(fetch.to(), refetchEnds.getOrDefault(fetch.client(), 0L)));
        if (fetch.isExact()) {
            OffsetSet again = OffsetSet.of(span).and(read);
            add(Kind.READ_AGAIN, again, fetch, Reason.READING);
            refetched.addAll(again);
        }
    }

    private void onCommit(RangeNote commit) {
        // A group whose offset was deleted is still held to it: its next start may skip as well as a seek.
        if (commit.to() < 0) {
            return;
        }
        long from = commit.from() >= 0 ? commit.from() : startOf(commit);
        position = commit.to();
        if (commit.event() == RangeEvent.RESET) {
            refetched = new OffsetSet();
            resetMillis = commit.firstMillis();
        }
        if (from < commit.to()) {
            onForward(commit, new OffsetSpan(from, commit.to()));
        }
    }

    /** Where a group without an offset began. To begin at the end, as most do by default, is not to skip. */
    private long startOf(RangeNote commit) {
        long start = commit.to();
        if (commit.event() != RangeEvent.RESET) {
            Optional<OffsetSpan> fetched = fetches.fetched(
                            new OffsetSpan(0, commit.to()), readersOf(commit), commit.lastMillis())
                    .spanAt(commit.to() - 1);
            if (fetched.isPresent()) {
                start = fetched.get().from();
            } else if (partition
                    .evidence()
                    .gapsSince(partition.storedMillis(commit.to() - 1))
                    .anyMatch(gap -> gap.fromMillis() <= commit.lastMillis())) {
                start = Math.min(start, partition.removals().startOffsetAt(commit.lastMillis()));
            }
        }
        return position < 0 ? start : Math.min(position, start);
    }

    private void onForward(RangeNote commit, OffsetSpan passed) {
        OffsetSet fresh = OffsetSet.of(passed).without(read);
        long logStart = partition.removals().startOffsetAt(commit.lastMillis());
        if (commit.event() == RangeEvent.RESET) {
            addMissed(fresh, logStart, commit, Reason.RESET);
            return;
        }
        OffsetSet again = OffsetSet.of(passed).and(read);
        Predicate<ClientIdentity> readers = readersOf(commit);
        OffsetSet refused = fetches.refused(readers, commit.lastMillis());
        add(Kind.READ_AGAIN, again.without(refetched).without(refused), commit, Reason.READING);
        refetched = fresh.isEmpty() ? refetched.without(again) : new OffsetSet();
        // Some other client may have been refused, if the group's own are not known.
        if (!commit.client().equals(ClientIdentity.NONE)) {
            addRemoved(fresh.and(refused));
            fresh = fresh.without(refused);
        }
        OffsetSet fetched = fresh.and(fetches.fetched(passed, readers, commit.lastMillis()));
        addRead(fetched, commit);
        fresh.without(fetched).without(missed).spans().forEach(hole -> onUnfetched(hole, commit, readers, logStart));
    }

    private void onUnfetched(OffsetSpan hole, RangeNote commit, Predicate<ClientIdentity> readers, long logStart) {
        OffsetSet offsets = OffsetSet.of(hole);
        Optional<RangeNote> jump = fetches.by(readers, commit.lastMillis())
                .filter(fetch -> fetch.isJump() && fetch.number() <= hole.from() && fetch.from() >= hole.to())
                .findFirst();
        if (jump.isPresent() && !commit.client().equals(ClientIdentity.NONE)) {
            addMissed(offsets, logStart, jump.get(), Reason.SEEK);
            return;
        }
        // The fetch that is not among the notes would have come after these.
        long since = fetches.by(readers, commit.lastMillis())
                .filter(fetch -> fetch.to() <= hole.from() && !commit.client().equals(ClientIdentity.NONE))
                .mapToLong(fetch -> fetch.lastMillis() <= commit.lastMillis() ? fetch.lastMillis() : NoteGap.EVER)
                .reduce(Math.max(partition.storedMillis(hole.from()), resetMillis), Math::max);
        if (partition.hasGap(since, commit.lastMillis())) {
            addRead(offsets, commit);
            add(Kind.UNKNOWN, offsets, commit, Reason.GAP);
            return;
        }
        OffsetSet byOthers = fetches.fetched(
                hole, client -> fetches.groupsOf(client).isEmpty() && !client.onlyResets(), commit.lastMillis());
        addRead(byOthers, commit);
        add(Kind.UNKNOWN, byOthers, commit, Reason.OTHER_FETCHER);
        addMissed(offsets.without(byOthers), logStart, commit, Reason.NOT_FETCHED);
    }

    /** Whose fetches show that the commit's records were read. */
    private Predicate<ClientIdentity> readersOf(RangeNote commit) {
        return switch (commit.event()) {
            case MEMBER_COMMIT -> members::contains;
            case OUTSIDER_COMMIT -> commit.client()::equals;
            // A transaction's producer commits for a consumer that it does not name.
            case TRANSACTION_COMMIT -> client -> true;
            default ->
                client -> fetches.groupsOf(client).contains(group)
                        || fetches.groupsOf(client).isEmpty();
        };
    }

    private void addRead(OffsetSet offsets, RangeNote commit) {
        add(Kind.COMMITTED, offsets, commit, Reason.READING);
        read.addAll(offsets);
    }

    private void addMissed(OffsetSet offsets, long logStart, RangeNote cause, Reason reason) {
        OffsetSet gone = OffsetSet.of(new OffsetSpan(0, logStart));
        addRemoved(offsets.and(gone));
        add(Kind.SKIPPED, offsets.without(missed), cause, reason);
        missed.addAll(offsets);
    }

    private void addRemoved(OffsetSet offsets) {
        partition.addRemoved(group, offsets.without(missed));
        missed.addAll(offsets);
    }

    private void add(Kind kind, OffsetSet offsets, RangeNote cause, Reason reason) {
        long until = reason == Reason.SEEK ? cause.firstMillis() : cause.lastMillis();
        offsets.spans()
                .forEach(span -> partition.add(
                        new Verdict(kind, group, span, cause.firstMillis(), until, reason, cause.client())));
    }
}
