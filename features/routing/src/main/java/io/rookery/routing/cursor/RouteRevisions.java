package io.rookery.routing.cursor;

import java.util.ArrayList;
import java.util.List;

/**
 * The filter and the delay under which each stretch of a partition was read. They are kept while records of that
 * stretch wait, so that every replica derives the same due times however the route has been changed since.
 *
 * @param revisions with rising offsets
 */
public record RouteRevisions(List<Revision> revisions) {
    public static final RouteRevisions NONE = new RouteRevisions(List.of());

    /** Holds from an offset up to that of the next revision. */
    public record Revision(long fromOffset, String filter, long delayMillis) {}

    public boolean endsWith(String filter, long delayMillis) {
        if (revisions.isEmpty()) {
            return false;
        }
        Revision last = revisions.get(revisions.size() - 1);
        return last.filter().equals(filter) && last.delayMillis() == delayMillis;
    }

    /** Applies the filter and the delay to all that the cursor has not read, and forgets what it is done with. */
    public RouteRevisions revised(RouteCursor cursor, String filter, long delayMillis) {
        List<Revision> kept = new ArrayList<>();
        for (Revision revision : revisions) {
            if (revision.fromOffset() <= cursor.owedOffset()) {
                kept.clear();
            }
            if (revision.fromOffset() < cursor.scanOffset() && cursor.owedOffset() < cursor.scanOffset()) {
                kept.add(revision);
            }
        }
        if (!new RouteRevisions(kept).endsWith(filter, delayMillis)) {
            kept.add(new Revision(cursor.scanOffset(), filter, delayMillis));
        }
        return new RouteRevisions(List.copyOf(kept));
    }
}
