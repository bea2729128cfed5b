package io.rookery.routing.delivery;

import static java.util.Objects.requireNonNull;

import io.rookery.protocol.ApiException;
import io.rookery.protocol.ErrorCode;
import io.rookery.protocol.records.RecordCursor;
import io.rookery.routing.RecordTimes;
import io.rookery.routing.cursor.DuePosition;
import io.rookery.routing.cursor.RouteRevisions;
import io.rookery.routing.definition.RouteDefinition;
import io.rookery.selector.InvalidSelectorException;
import io.rookery.selector.Selector;
import java.util.NavigableMap;
import java.util.Optional;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/** Decides whether a route copies a record, and when. Every replica gives the same answer. */
final class DueTimes {
    private record Rule(Optional<Selector> filter, long delayMillis) {}

    private final RouteRevisions revisions;
    private final NavigableMap<Long, Rule> rules = new TreeMap<>();

    /** Throws an {@link ApiException} if a filter or a delay cannot be read. */
    DueTimes(RouteRevisions revisions) {
        this.revisions = revisions;
        for (RouteRevisions.Revision revision : revisions.revisions()) {
            if (revision.delayMillis() == RouteDefinition.UNREADABLE_DELAY) {
                throw new ApiException(ErrorCode.INVALID_CONFIG, "The route's delay.ms cannot be read. Set it again.");
            }
            // After a truncation the first one can apply to less than it began with.
            rules.put(
                    rules.isEmpty() ? Long.MIN_VALUE : revision.fromOffset(),
                    new Rule(filterOf(revision.filter()), revision.delayMillis()));
        }
    }

    RouteRevisions revisions() {
        return revisions;
    }

    /** Null if the filter does not pass it. */
    @Nullable
    DuePosition of(RecordCursor record) {
        Rule rule = requireNonNull(rules.size() == 1 ? rules.firstEntry() : rules.floorEntry(record.offset()))
                .getValue();
        return rule.filter().isPresent() && !rule.filter().get().matches(record)
                ? null
                : new DuePosition(RecordTimes.dueMillis(record, rule.delayMillis()), record.offset());
    }

    private static Optional<Selector> filterOf(String text) {
        try {
            return text.isEmpty() ? Optional.empty() : Optional.of(Selector.parse(text));
        } catch (InvalidSelectorException invalid) {
            throw new ApiException(ErrorCode.INVALID_CONFIG, String.valueOf(invalid.getMessage()));
        }
    }
}
