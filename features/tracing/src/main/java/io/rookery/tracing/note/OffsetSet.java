package io.rookery.tracing.note;

import java.util.Collection;
import java.util.List;
import java.util.NavigableMap;
import java.util.Optional;
import java.util.TreeMap;

/** A set of offsets, kept as spans that neither touch nor overlap. */
public final class OffsetSet {
    private final NavigableMap<Long, Long> ends = new TreeMap<>();

    public static OffsetSet of(OffsetSpan span) {
        return of(List.of(span));
    }

    public static OffsetSet of(Collection<OffsetSpan> spans) {
        var set = new OffsetSet();
        spans.forEach(set::add);
        return set;
    }

    public void add(OffsetSpan span) {
        if (span.size() == 0) {
            return;
        }
        long from = span.from();
        long to = span.to();
        for (var touched = ends.floorEntry(to);
                touched != null && touched.getValue() >= from;
                touched = ends.floorEntry(to)) {
            from = Math.min(from, touched.getKey());
            to = Math.max(to, touched.getValue());
            ends.remove(touched.getKey());
        }
        ends.put(from, to);
    }

    public void addAll(OffsetSet other) {
        other.spans().forEach(this::add);
    }

    public void remove(OffsetSpan span) {
        for (OffsetSpan part : within(span)) {
            OffsetSpan whole = spanAt(part.from()).orElseThrow();
            ends.remove(whole.from());
            add(new OffsetSpan(whole.from(), part.from()));
            add(new OffsetSpan(part.to(), whole.to()));
        }
    }

    /** A new set, of the offsets that are in both. It costs little if this one is the smaller. */
    public OffsetSet and(OffsetSet other) {
        return of(spans().stream().flatMap(span -> other.within(span).stream()).toList());
    }

    /** A new set, of the offsets that the other lacks. */
    public OffsetSet without(OffsetSet other) {
        OffsetSet rest = of(spans());
        and(other).spans().forEach(rest::remove);
        return rest;
    }

    public Optional<OffsetSpan> spanAt(long offset) {
        return Optional.ofNullable(ends.floorEntry(offset))
                .map(entry -> new OffsetSpan(entry.getKey(), entry.getValue()))
                .filter(span -> span.contains(offset));
    }

    public List<OffsetSpan> within(OffsetSpan bounds) {
        if (bounds.size() == 0) {
            return List.of();
        }
        long first = spanAt(bounds.from()).map(OffsetSpan::from).orElse(bounds.from());
        return ends.subMap(first, bounds.to()).entrySet().stream()
                .map(entry -> bounds.within(entry.getKey(), entry.getValue()))
                .toList();
    }

    public long sizeWithin(OffsetSpan bounds) {
        return within(bounds).stream().mapToLong(OffsetSpan::size).sum();
    }

    public List<OffsetSpan> spans() {
        return ends.entrySet().stream()
                .map(entry -> new OffsetSpan(entry.getKey(), entry.getValue()))
                .toList();
    }

    public boolean isEmpty() {
        return ends.isEmpty();
    }
}
