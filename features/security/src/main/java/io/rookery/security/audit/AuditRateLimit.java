package io.rookery.security.audit;

import java.util.HashMap;
import java.util.Map;

/** The lines of one kind that a period may still have. Each source has a share, so that one cannot drown the others. */
final class AuditRateLimit {
    private final int total;
    private final int share;
    private final Map<String, Integer> usedBySource = new HashMap<>();
    private int used;
    private long omitted;

    AuditRateLimit(int total, int share) {
        this.total = total;
        this.share = share;
    }

    boolean take(String source) {
        if (used == total || usedBySource.getOrDefault(source, 0) == share) {
            return false;
        }
        used++;
        usedBySource.merge(source, 1, Integer::sum);
        return true;
    }

    void omit() {
        omitted++;
    }

    /** Starts the next period, and tells how many lines the last one left out. */
    long renew() {
        long count = omitted;
        usedBySource.clear();
        used = 0;
        omitted = 0;
        return count;
    }
}
