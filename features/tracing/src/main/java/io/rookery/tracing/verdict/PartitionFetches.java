package io.rookery.tracing.verdict;

import io.rookery.api.trace.ClientIdentity;
import io.rookery.api.trace.RangeEvent;
import io.rookery.tracing.note.OffsetSet;
import io.rookery.tracing.note.OffsetSpan;
import io.rookery.tracing.note.RangeNote;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;
import java.util.function.Predicate;
import java.util.stream.Stream;

/** Who fetched what of one partition, and for which groups those clients have committed. */
public final class PartitionFetches {
    /** A fetch and the commit after it are timed by two brokers. */
    static final long CLOCK_SKEW_MILLIS = 5000;

    private final List<RangeNote> fetches;
    private final List<RangeNote> refusals;
    private final Map<ClientIdentity, Set<String>> groups = new HashMap<>();
    private final Map<ClientIdentity, List<RangeNote>> byClient = new LinkedHashMap<>();

    public PartitionFetches(List<RangeNote> notes) {
        fetches = notes.stream()
                .filter(note -> note.event() == RangeEvent.FETCHED)
                .sorted(Comparator.comparingLong(RangeNote::firstMillis))
                .toList();
        refusals = notes.stream()
                .filter(note -> note.event() == RangeEvent.FETCH_REFUSED)
                .toList();
        fetches.forEach(note -> byClient.computeIfAbsent(note.client(), client -> new ArrayList<>())
                .add(note));
        notes.stream()
                .filter(note -> note.event() == RangeEvent.MEMBER_COMMIT || note.event() == RangeEvent.OUTSIDER_COMMIT)
                .forEach(note -> groups.computeIfAbsent(note.client(), client -> new TreeSet<>())
                        .add(note.group()));
    }

    public Set<String> groupsOf(ClientIdentity client) {
        return groups.getOrDefault(client, Set.of());
    }

    /** The fetches of such clients that had begun by the time. */
    Stream<RangeNote> by(Predicate<ClientIdentity> clients, long millis) {
        return byClient.entrySet().stream()
                .filter(entry -> clients.test(entry.getKey()))
                .flatMap(entry ->
                        entry.getValue().stream().takeWhile(note -> note.firstMillis() - CLOCK_SKEW_MILLIS <= millis));
    }

    /** The offsets of the span that such clients had fetched by the time. */
    OffsetSet fetched(OffsetSpan span, Predicate<ClientIdentity> clients, long millis) {
        return OffsetSet.of(by(clients, millis)
                .filter(note -> note.from() < span.to() && note.to() > span.from())
                .map(note -> span.within(note.from(), note.to()))
                .toList());
    }

    /** The offsets that such a client still wanted when they had gone. */
    OffsetSet refused(Predicate<ClientIdentity> clients, long millis) {
        return OffsetSet.of(refusals.stream()
                .filter(note -> clients.test(note.client()) && note.firstMillis() - CLOCK_SKEW_MILLIS <= millis)
                .flatMap(note -> note.spans().stream())
                .toList());
    }

    /** Those of clients that commit for this group and no other, in order of time. */
    List<RangeNote> onlyOf(String group) {
        return fetches.stream()
                .filter(note -> groupsOf(note.client()).equals(Set.of(group)))
                .toList();
    }
}
