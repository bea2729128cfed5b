package io.rookery.tracing.story;

import io.rookery.api.trace.ClientIdentity;
import io.rookery.api.trace.RangeEvent;
import io.rookery.queues.state.RecordRange;
import io.rookery.queues.state.RecordState;
import io.rookery.queues.state.StoredShareState;
import io.rookery.runtime.Quoting;
import io.rookery.tracing.note.RangeNote;
import java.time.Instant;
import java.util.Comparator;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.TreeMap;
import java.util.stream.Collectors;

/** The part of a story that share groups play: each attempt, the dead letter, and where the record stands. */
record QueueStory(StoryFacts facts, StoryTeller.View view, StoryDraft draft, CopyStory copies) {
    void tell() {
        List<RangeNote> notes = facts.covering(RangeEvent::isOfQueue)
                .filter(note -> view.groups().test(note.group()))
                .sorted(Comparator.comparing(RangeNote::group))
                .toList();
        notes.stream()
                .collect(Collectors.groupingBy(RangeNote::group, TreeMap::new, Collectors.toList()))
                .forEach(this::tellAttempts);
        facts.evidence().queues().forEach((group, state) -> {
            if (view.groups().test(group) && facts.offset() >= facts.startOffset()) {
                tellState(
                        group,
                        state,
                        notes.stream()
                                .filter(note -> note.group().equals(group))
                                .toList());
            }
        });
    }

    /** A note's times are those of a range, so within an interval only the count of deliveries gives the order. */
    private void tellAttempts(String group, List<RangeNote> notes) {
        boolean startsAfresh = notes.stream().anyMatch(note -> note.event() == RangeEvent.REDRIVEN)
                || notes.stream()
                                .filter(note ->
                                        note.event() == RangeEvent.ACQUIRED && note.number() == 1 && note.isExact())
                                .count()
                        > 1;
        Comparator<RangeNote> byAttempt =
                Comparator.comparingLong(RangeNote::number).thenComparing(RangeNote::event);
        Comparator<RangeNote> order =
                startsAfresh ? Comparator.comparingLong(RangeNote::firstMillis).thenComparing(byAttempt) : byAttempt;
        boolean hasExactFirst = notes.stream()
                .anyMatch(note -> note.event() == RangeEvent.ACQUIRED && note.number() == 1 && note.isExact());
        long millis = 0;
        for (RangeNote note : notes.stream()
                .filter(each -> each.isExact() || !hasExactFirst)
                .sorted(order)
                .toList()) {
            Optional<String> text = describe(note);
            millis = Math.max(millis, note.firstMillis());
            if (text.isPresent()) {
                String kind = note.event().name().toLowerCase(Locale.ROOT).replace('_', '-');
                draft.add(kind, millis, note.lastMillis(), group, ClientIdentity.NONE, text.get());
            }
            if (note.event() == RangeEvent.DEAD_LETTERED) {
                copies.linkDeadLetter(note);
            }
        }
    }

    /** Empty for what the group's verdicts tell. */
    private Optional<String> describe(RangeNote note) {
        String attempt = "Attempt " + note.number() + ": ";
        return Optional.ofNullable(
                switch (note.event()) {
                    case ACQUIRED ->
                        attempt + (note.isExact() ? "handed" : "perhaps handed") + " to member "
                                + Quoting.quote(note.detail()) + ".";
                    case ACCEPTED -> "Accepted.";
                    case RELEASED -> attempt + "released.";
                    case REJECTED -> attempt + "rejected.";
                    case LOCK_EXPIRED -> attempt + "the lock ran out.";
                    case ABANDONED -> attempt + "the member left while it held the record.";
                    case EXHAUSTED -> "Given up after %d attempts.".formatted(note.number());
                    case DEAD_LETTERED -> "Its dead letter was written to " + copies.nameOf(note.detail()) + ".";
                    case PASSED_OVER -> "Passed over: it did not match the filter, or was aborted or expired.";
                    case REDRIVEN -> "Redriven: the queue is to hand it out afresh.";
                    default -> null;
                });
    }

    private void tellState(String group, StoredShareState state, List<RangeNote> notes) {
        Optional<RecordRange> open = state.ranges().stream()
                .filter(range -> range.first() <= facts.offset() && facts.offset() <= range.last())
                .findFirst();
        if (open.isPresent() && open.get().state().isArchiving()) {
            draft.add("pending", StoryDraft.NOW, group, "Its dead letter is yet to be written.");
        } else if (open.isPresent()
                && open.get().state() == RecordState.BACKING_OFF
                && open.get().deadlineMillis() > facts.nowMillis()) {
            draft.add(
                    "pending",
                    StoryDraft.NOW,
                    group,
                    "It backs off until %s."
                            .formatted(Instant.ofEpochMilli(open.get().deadlineMillis())));
        } else if (open.isPresent() || facts.offset() >= state.head().endOffset()) {
            draft.add("pending", StoryDraft.NOW, group, "The queue has yet to finish it.");
        } else if (notes.isEmpty()) {
            draft.add(
                    "passed",
                    StoryDraft.NOW,
                    group,
                    "The queue is past it. It began later, or finished it where there are no notes.");
        }
    }
}
