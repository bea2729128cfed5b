package io.rookery.tracing.evidence;

import io.rookery.api.metadata.InternalTopics;
import io.rookery.tracing.note.CoverageNote;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.stream.Stream;

/**
 * A time from which some of a broker's notes may be missing.
 *
 * @param broker -1 for all
 * @param isExpected whether it comes of an orderly start or stop. It is then not reported, but still proves nothing
 */
public record NoteGap(int broker, long fromMillis, long toMillis, boolean isExpected) {
    public static final long EVER = Long.MIN_VALUE;
    public static final long STILL = Long.MAX_VALUE;

    /**
     * Finds the times that no coverage note covers.
     *
     * @param replicas these count even if no note names them
     * @param current the brokers that have just written all their notes
     */
    public static List<NoteGap> allIn(
            Collection<CoverageNote> coverage, Set<Integer> replicas, Set<Integer> live, Set<Integer> current) {
        Map<Integer, List<CoverageNote>> byBroker = new TreeMap<>();
        Stream.concat(replicas.stream(), live.stream()).forEach(broker -> byBroker.put(broker, new ArrayList<>()));
        coverage.stream()
                .sorted(Comparator.comparingLong(CoverageNote::fromMillis).thenComparing(CoverageNote::kind))
                .forEach(note -> byBroker.computeIfAbsent(note.broker(), broker -> new ArrayList<>())
                        .add(note));
        List<NoteGap> gaps = new ArrayList<>();
        byBroker.forEach((broker, notes) -> {
            long covered = EVER;
            boolean hasLeft = false;
            for (CoverageNote note : notes) {
                boolean isAway = note.kind() == CoverageNote.Kind.AWAY;
                if (covered == EVER && (isAway || replicas.contains(broker))) {
                    gaps.add(new NoteGap(broker, EVER, note.fromMillis(), !isAway));
                } else if (covered != EVER && note.fromMillis() > covered) {
                    gaps.add(new NoteGap(broker, covered, note.fromMillis(), hasLeft));
                }
                if (note.toMillis() >= covered) {
                    covered = note.toMillis();
                    hasLeft = note.kind() != CoverageNote.Kind.RUNNING;
                }
            }
            if (!current.contains(broker) && (live.contains(broker) || !hasLeft)) {
                gaps.add(new NoteGap(broker, covered, STILL, false));
            }
        });
        return gaps;
    }

    public boolean overlaps(long from, long to) {
        return fromMillis <= to && toMillis >= from;
    }

    public String describe() {
        if (broker < 0) {
            return "The notes cannot be read, as a partition of " + InternalTopics.TRACE + " is unavailable.";
        }
        String from = fromMillis == EVER ? "" : " from " + Instant.ofEpochMilli(fromMillis);
        String to = toMillis == STILL ? " until now" : " until " + Instant.ofEpochMilli(toMillis);
        return "Notes of broker %d may be missing%s%s: it was killed, had the trace off, or could not write them."
                .formatted(broker, from, to);
    }
}
