package io.rookery.security.quota;

import io.rookery.runtime.Clock;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import org.jspecify.annotations.Nullable;

/** The use of every quota on this broker. Any thread may call it. */
final class QuotaUsages {
    // Clients choose their ids, so they must not be able to open accounts without end.
    private static final int MAX_ACCOUNTS = 100_000;
    static final int LONGEST_CLIENT_ID = 500;

    private final QuotaWindows windows;
    private final Clock clock;
    private final Map<QuotaLimit.Account, QuotaUsage> accounts = new ConcurrentHashMap<>();

    QuotaUsages(QuotaWindows windows, Clock clock) {
        this.windows = windows;
        this.clock = clock;
    }

    /** Returns the throttle time, in milliseconds. */
    long charge(@Nullable QuotaLimit limit, double amount) {
        return limit == null ? 0 : usage(limit.account()).add(amount, limit.perSecond(), clock.monotonicMillis());
    }

    /** One percent of a thread is 10 ms a second. One slow request must not cost more than a window's pause. */
    long chargeTime(@Nullable QuotaLimit limit, long nanos) {
        return Math.min(windows.millis(), charge(limit, nanos / 1e7));
    }

    /** The most that can be used at once without a pause. */
    int burst(QuotaLimit limit) {
        return (int) (limit.perSecond() * windows.leastSpanMillis() / 1000);
    }

    void closeIdle() {
        long now = clock.monotonicMillis();
        accounts.values().removeIf(usage -> usage.isIdle(now));
    }

    private QuotaUsage usage(QuotaLimit.Account account) {
        QuotaUsage known = accounts.get(account);
        if (known != null) {
            return known;
        }
        boolean hasRoom = accounts.size() < MAX_ACCOUNTS && account.clientId().length() <= LONGEST_CLIENT_ID;
        return accounts.computeIfAbsent(
                hasRoom ? account : new QuotaLimit.Account(account.key(), account.user(), ""),
                opened -> new QuotaUsage(windows));
    }
}
