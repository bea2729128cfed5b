package io.rookery.tracing.story;

import io.rookery.api.metadata.ClusterSnapshot;
import io.rookery.api.trace.ClientIdentity;
import io.rookery.api.trace.GroupPositions;
import io.rookery.api.trace.RangeEvent;
import io.rookery.protocol.message.TraceRecordResponse;
import io.rookery.protocol.records.RecordExpiry;
import io.rookery.tracing.evidence.NoteGap;
import io.rookery.tracing.note.CountNote;
import io.rookery.tracing.note.RangeNote;
import io.rookery.tracing.verdict.ClientNames;
import io.rookery.tracing.verdict.PartitionFetches;
import io.rookery.tracing.verdict.Verdict;
import java.time.Instant;
import java.util.Comparator;
import java.util.HashSet;
import java.util.List;
import java.util.Locale;
import java.util.Set;
import java.util.function.Predicate;
import java.util.stream.Collectors;

/** Turns the facts about a record into its story. It is pure. */
final class StoryTeller {
    private static final int MAX_FETCHES = 200;

    /** What the caller may know of, and the cluster in which the record's copies lie. */
    record View(Predicate<String> groups, Predicate<String> topics, ClusterSnapshot cluster) {}

    private final StoryFacts facts;
    private final View view;
    private final StoryDraft draft = new StoryDraft();

    StoryTeller(StoryFacts facts, View view) {
        this.facts = facts;
        this.view = view;
    }

    TraceRecordResponse tell() {
        long storedMillis = tellWriter();
        var copies = new CopyStory(facts, view, draft);
        copies.tellOrigin(storedMillis);
        tellTransaction();
        tellFetches();
        tellGroups();
        new QueueStory(facts, view, draft, copies).tell();
        copies.tellRoutes(storedMillis);
        tellEnd();
        draft.caveats.addAll(facts.evidence().caveats());
        facts.evidence().gapsSince(storedMillis).map(NoteGap::describe).forEach(draft.caveats::add);
        return TraceRecordResponse.builder()
                .key(facts.record().map(TracedRecord::key).orElse(null))
                .timestampMs(facts.record().map(TracedRecord::timestamp).orElse(-1L))
                .events(draft.inOrder(storedMillis))
                .links(draft.links)
                .caveats(List.copyOf(draft.caveats))
                .build();
    }

    /** Returns the earliest time at which it may have been stored. */
    private long tellWriter() {
        List<RangeNote> writers = facts.writers();
        long claimed = facts.record()
                .map(record -> record.takeMillis() >= 0 ? record.takeMillis() : record.timestamp())
                .orElse(-1L);
        if (writers.isEmpty()) {
            long millis =
                    facts.count().map(CountNote::millis).orElse(Math.max(0, Math.min(claimed, facts.nowMillis())));
            if (facts.record().isPresent() || facts.count().isPresent()) {
                draft.add(
                        "stored",
                        millis,
                        "",
                        "Stored. No note says by whom: it came before the notes begin, or in a gap.");
            }
            return millis;
        }
        long first = writers.stream().mapToLong(RangeNote::firstMillis).min().orElseThrow();
        long last = writers.stream().mapToLong(RangeNote::lastMillis).max().orElseThrow();
        // A note times a range. The record's own time is finer, and is believed if it lies within the note's.
        boolean isBelieved = claimed >= first && claimed <= last;
        long from = isBelieved ? claimed : first;
        long until = isBelieved && facts.record().orElseThrow().takeMillis() >= 0 ? claimed : last;
        if (facts.isWriterKnown(writers)) {
            draft.add(
                    "stored",
                    from,
                    until,
                    "",
                    writers.get(0).client(),
                    "Stored by " + nameOf(writers.get(0).client()) + ".");
        } else {
            String names = writers.stream()
                    .map(note -> nameOf(note.client()))
                    .distinct()
                    .limit(8)
                    .collect(Collectors.joining(", "));
            draft.add(
                    "stored",
                    from,
                    until,
                    "",
                    ClientIdentity.NONE,
                    "Stored while producers wrote in turn, probably by one of: " + names + ".");
        }
        return from;
    }

    private static String nameOf(ClientIdentity writer) {
        return writer.equals(ClientIdentity.NONE) ? "the brokers" : ClientNames.of(writer);
    }

    private void tellTransaction() {
        String aborted = "Its transaction was aborted, so only consumers with read_uncommitted are handed it.";
        if (facts.marker().isPresent()) {
            StoryFacts.Ending marker = facts.marker().get();
            draft.add(
                    marker.commits() ? "transaction-committed" : "transaction-aborted",
                    marker.millis(),
                    "",
                    marker.commits() ? "Its transaction committed." : aborted);
        } else if (facts.isAborted()) {
            draft.add("transaction-aborted", StoryDraft.NOW, "", aborted);
        } else if (facts.isUndecided()) {
            draft.add(
                    "transaction-open",
                    StoryDraft.NOW,
                    "",
                    "Its transaction is still open, so consumers with read_committed wait for it.");
        }
    }

    private void tellFetches() {
        PartitionFetches fetches = facts.verdicts().fetches();
        // A client's id often has its group's name in it.
        List<RangeNote> visible = facts.covering(RangeEvent.FETCHED::equals)
                .filter(note -> fetches.groupsOf(note.client()).stream().allMatch(view.groups()))
                .toList();
        for (RangeNote note : visible.subList(0, Math.min(visible.size(), MAX_FETCHES))) {
            Set<String> groups = fetches.groupsOf(note.client());
            String text =
                    (note.isExact() ? "Fetched by " : "Perhaps fetched by ") + ClientNames.of(note.client()) + ".";
            draft.add(
                    "fetched",
                    note.firstMillis(),
                    note.lastMillis(),
                    groups.size() == 1 ? groups.iterator().next() : "",
                    note.client(),
                    text);
        }
        if (visible.size() > MAX_FETCHES) {
            draft.caveats.add("Only the first %d of %d fetches are shown.".formatted(MAX_FETCHES, visible.size()));
        }
        draft.caveats.add(
                "A fetch is not processing, and a commit is only a group's word that it is done. What an application did with the record is not known.");
    }

    private void tellGroups() {
        Set<String> queues = facts.evidence().notes().stream()
                .filter(note -> note.event().isOfQueue())
                .map(RangeNote::group)
                .collect(Collectors.toSet());
        Set<String> told = new HashSet<>();
        for (Verdict verdict : facts.verdicts().all()) {
            boolean isOfDeliveries = queues.contains(verdict.group()) && verdict.reason() == Verdict.Reason.READING;
            // A group misses nothing by passing an aborted record.
            boolean isMoot = facts.isAborted() && verdict.kind() != Verdict.Kind.COMMITTED;
            if (verdict.span().contains(facts.offset()) && !isOfDeliveries && !isMoot) {
                told.add(verdict.group());
                String kind = verdict.kind() == Verdict.Kind.REMOVED
                        ? "removed-unread"
                        : verdict.kind().name().toLowerCase(Locale.ROOT).replace('_', '-');
                draft.add(
                        kind,
                        verdict.millis(),
                        verdict.untilMillis(),
                        verdict.group(),
                        verdict.client(),
                        verdict.explain("it"));
            }
        }
        facts.evidence().notes().stream()
                .filter(note -> note.event().isCommit() && view.groups().test(note.group()))
                .filter(note -> note.event() != RangeEvent.REPLAYED_COMMIT
                        && note.to() >= 0
                        && note.to() <= facts.offset()
                        && note.from() > facts.offset())
                .forEach(note -> draft.add(
                        "rewound",
                        note.firstMillis(),
                        note.lastMillis(),
                        note.group(),
                        note.client(),
                        "The group was moved back to offset %d.".formatted(note.to())));
        facts.evidence().positions().stream()
                .filter(position -> view.groups().test(position.group()))
                .sorted(Comparator.comparing(GroupPositions.Committed::group))
                .forEach(position -> tellPosition(position, told.contains(position.group())));
    }

    private void tellPosition(GroupPositions.Committed position, boolean isTold) {
        if (position.offset() <= facts.offset() && facts.offset() >= facts.startOffset()) {
            draft.add(
                    "pending",
                    StoryDraft.NOW,
                    position.group(),
                    "The group has yet to pass it: it has committed offset %d.".formatted(position.offset()));
        } else if (position.offset() > facts.offset() && !isTold) {
            draft.add(
                    "passed",
                    StoryDraft.NOW,
                    position.group(),
                    "The group is past it, at offset %d. It began later, or passed it before the notes begin."
                            .formatted(position.offset()));
        }
    }

    private void tellEnd() {
        long expiry = facts.record().map(TracedRecord::expiryMillis).orElse(RecordExpiry.NEVER);
        if (expiry <= facts.nowMillis()) {
            draft.add("expired", expiry, "", "Expired. No consumer, queue or route has been handed it since.");
        } else if (expiry != RecordExpiry.NEVER) {
            draft.add("expires", StoryDraft.NOW, "", "It expires at %s.".formatted(Instant.ofEpochMilli(expiry)));
        }
        if (facts.offset() < facts.startOffset()) {
            draft.add(
                    "removed",
                    facts.verdicts().removals().millisOf(facts.offset()).orElse(StoryDraft.NOW),
                    "",
                    "Removed from the log, by retention or a request.");
        } else if (facts.record().isEmpty()) {
            draft.add("compacted", StoryDraft.NOW, "", "Compaction has removed it.");
        }
    }
}
