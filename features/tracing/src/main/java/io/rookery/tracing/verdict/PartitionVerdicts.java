package io.rookery.tracing.verdict;

import io.rookery.api.trace.ClientIdentity;
import io.rookery.api.trace.GroupPositions;
import io.rookery.api.trace.RangeEvent;
import io.rookery.tracing.evidence.NoteGap;
import io.rookery.tracing.evidence.PartitionEvidence;
import io.rookery.tracing.note.CountNote;
import io.rookery.tracing.note.OffsetSet;
import io.rookery.tracing.note.RangeNote;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.function.Predicate;
import java.util.stream.Collectors;

/** The verdicts on the groups of one partition. The audit counts them and a story quotes them, so the two agree. */
public final class PartitionVerdicts {
    private final PartitionEvidence evidence;
    private final PartitionFetches fetches;
    private final LogRemovals removals;
    private final NavigableMap<Long, CountNote> counts = new TreeMap<>();
    private final List<Verdict> verdicts = new ArrayList<>();
    private final Set<String> groups = new TreeSet<>();
    private boolean needsEarlierNotes;

    /** The noted start is as far as the rise of the log's start is known to be noted, or 0. */
    public PartitionVerdicts(
            PartitionEvidence evidence, long startOffset, long notedStart, long nowMillis, Predicate<String> wanted) {
        this.evidence = evidence;
        fetches = new PartitionFetches(evidence.notes());
        removals = new LogRemovals(evidence, startOffset, notedStart, nowMillis);
        evidence.counts().forEach(count -> counts.putIfAbsent(count.span().from(), count));
        Map<String, List<RangeNote>> commits = byGroup(RangeEvent::isCommit, wanted);
        Map<String, GroupPositions.Committed> positions = new HashMap<>();
        evidence.positions().stream()
                .filter(position -> wanted.test(position.group()))
                .forEach(position -> {
                    positions.put(position.group(), position);
                    commits.putIfAbsent(position.group(), List.of());
                });
        commits.forEach((group, notes) ->
                new GroupJudge(this, group, notes, Optional.ofNullable(positions.get(group))).judge());
        Map<String, List<RangeNote>> deliveries = byGroup(RangeEvent::isOfQueue, wanted);
        evidence.queues().keySet().stream().filter(wanted).forEach(group -> deliveries.putIfAbsent(group, List.of()));
        deliveries.forEach((group, notes) -> new QueueJudge(this, group)
                .judge(notes, Optional.ofNullable(evidence.queues().get(group))));
        groups.addAll(commits.keySet());
        groups.addAll(deliveries.keySet());
    }

    public List<Verdict> all() {
        return verdicts;
    }

    /** Also those without a verdict. */
    public Set<String> groups() {
        return groups;
    }

    /** Whether notes from before the horizon could change a verdict. */
    public boolean needsEarlierNotes() {
        return needsEarlierNotes && evidence.horizonMillis() > 0;
    }

    public PartitionFetches fetches() {
        return fetches;
    }

    public LogRemovals removals() {
        return removals;
    }

    /** A time before which the offset was not stored. */
    public long storedMillis(long offset) {
        return Optional.ofNullable(counts.floorEntry(offset))
                .map(entry -> entry.getValue().millis())
                .orElse(NoteGap.EVER);
    }

    PartitionEvidence evidence() {
        return evidence;
    }

    boolean hasGap(long fromMillis, long toMillis) {
        needsEarlierNotes |= fromMillis < evidence.horizonMillis();
        return evidence.hasGap(fromMillis, toMillis);
    }

    void add(Verdict verdict) {
        verdicts.add(verdict);
    }

    void addRemoved(String group, OffsetSet offsets) {
        needsEarlierNotes |= !removals.forEachRemoval(
                offsets,
                (span, millis) -> add(new Verdict(
                        Verdict.Kind.REMOVED,
                        group,
                        span,
                        millis,
                        millis,
                        Verdict.Reason.REMOVAL,
                        ClientIdentity.NONE)));
    }

    private Map<String, List<RangeNote>> byGroup(Predicate<RangeEvent> events, Predicate<String> wanted) {
        return evidence.notes().stream()
                .filter(note -> events.test(note.event()) && wanted.test(note.group()))
                .collect(Collectors.groupingBy(RangeNote::group, TreeMap::new, Collectors.toList()));
    }
}
