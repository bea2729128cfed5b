package io.rookery.tracing.search;

import io.rookery.protocol.message.SearchRecordsRequest;
import io.rookery.protocol.message.SearchRecordsRequest.Stretch;
import io.rookery.protocol.message.SearchRecordsResponse;
import io.rookery.protocol.message.SearchRecordsResponse.Match;
import io.rookery.protocol.message.TraceRecordResponse.Link;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;

/**
 * How far a client has come in following a story's link to the record's copies. It does no I/O, and holds all its
 * state, so that the console's page can keep it between steps.
 *
 * @param broker where the next request goes; -1 for any
 */
public record CopySearch(Link link, Phase phase, int broker, List<Stretch> remaining, List<Match> matches) {
    /** Routes cannot loop, but a queue's dead letters can be routed back to it. */
    public static final int MAX_DEPTH = 8;

    private static final int MAX_DEAD_LETTERS = 5;

    /** The partition that the link names is searched first. */
    public enum Phase {
        NAMED_PARTITION,
        ALL_PARTITIONS,
        OVER
    }

    public static CopySearch of(Link link) {
        return start(link, link.partitionIndex() < 0 ? Phase.ALL_PARTITIONS : Phase.NAMED_PARTITION);
    }

    /** For a link that is not followed. */
    public static String tooDeep(Link link) {
        return "The trace ends before topic '%s', after %d topics.".formatted(link.topic(), MAX_DEPTH);
    }

    public static String makerOf(Link link) {
        return "%s '%s'".formatted(link.kind().equals("route") ? "route" : "queue", link.name());
    }

    public SearchRecordsRequest request() {
        return SearchRecordsRequest.builder()
                .topic(link.topic())
                .headers(link.headers())
                .lastHeaders(true)
                .sinceMs(link.sinceMs())
                .partitions(phase == Phase.NAMED_PARTITION ? List.of(link.partitionIndex()) : null)
                .limit(limit() - matches.size())
                .remaining(remaining.isEmpty() ? null : remaining)
                .build();
    }

    /** Takes an answer that has no error. */
    public CopySearch after(SearchRecordsResponse step) {
        List<Match> found = Stream.concat(matches.stream(), step.matches().stream())
                .sorted(Comparator.comparingLong(Match::timestampMs))
                .toList();
        if (step.nextBroker() >= 0 && found.size() < limit()) {
            List<Stretch> left = step.remaining().stream()
                    .map(each -> new Stretch(each.partitionIndex(), each.nextOffset(), each.endOffset()))
                    .toList();
            return new CopySearch(link, phase, step.nextBroker(), left, found);
        }
        return found.isEmpty() && phase == Phase.NAMED_PARTITION && step.partitionCount() > 1
                ? start(link, Phase.ALL_PARTITIONS)
                : new CopySearch(link, Phase.OVER, -1, List.of(), found);
    }

    /** Empty unless it is over and has found nothing. */
    public Optional<String> caveat() {
        return phase == Phase.OVER && matches.isEmpty()
                ? Optional.of(
                        "Topic '%s' has no copy from %s: it is yet to be written, expired first, or has been removed."
                                .formatted(link.topic(), makerOf(link)))
                : Optional.empty();
    }

    // A route copies once, but a record that was redriven may have several dead letters.
    private int limit() {
        return link.kind().equals("route") ? 1 : MAX_DEAD_LETTERS;
    }

    private static CopySearch start(Link link, Phase phase) {
        return new CopySearch(link, phase, -1, List.of(), List.of());
    }
}
