package io.rookery.network.netty;

import io.rookery.network.ConnectionLimits;
import io.rookery.runtime.TokenBucket;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.function.LongSupplier;

/** Holds new connections to their rates. Any thread may call it. */
final class ConnectionRates {
    /** No connection costs more of a wait, so that even a rate of 0 lets an operator in to raise it. */
    static final long LONGEST_PAUSE_MILLIS = 1000;

    private static final int UNLIMITED = Integer.MAX_VALUE;
    private static final int MAX_ADDRESSES = 100_000;

    private final LongSupplier monotonicMillis;
    private final Map<String, TokenBucket> byListener = new HashMap<>();
    // In order of use.
    private final Map<String, TokenBucket> byHost = new LinkedHashMap<>(16, 0.75f, true);
    private ConnectionLimits.Rates rates = ConnectionLimits.NONE.rates();
    private TokenBucket total = new TokenBucket(rates.burstMillis());
    private Map<String, Integer> named = Map.of();
    private Map<String, Integer> hostRates = Map.of();
    private int otherHosts = UNLIMITED;

    ConnectionRates(LongSupplier monotonicMillis) {
        this.monotonicMillis = monotonicMillis;
    }

    synchronized void limit(ConnectionLimits.Rates next) {
        if (!next.equals(rates)) {
            rates = next;
            total = new TokenBucket(next.burstMillis());
            byListener.clear();
        }
    }

    synchronized void limitAddresses(Map<String, Integer> names, int otherwise) {
        if (!names.equals(named)) {
            named = names;
            hostRates = NettyAddresses.literal(names);
        }
        otherHosts = otherwise;
    }

    /** For names that were looked up later; by then there may be newer ones, which stay. */
    synchronized void refine(Map<String, Integer> names, Map<String, Integer> resolved) {
        if (named.equals(names)) {
            hostRates = resolved;
        }
    }

    /** Counts a connection that is within its address's rate. */
    synchronized boolean admits(String host) {
        int rate = hostRates.getOrDefault(host, otherHosts);
        if (rate == UNLIMITED) {
            return true;
        }
        TokenBucket bucket = byHost.computeIfAbsent(host, first -> new TokenBucket(rates.burstMillis()));
        if (byHost.size() > MAX_ADDRESSES) {
            byHost.remove(byHost.keySet().iterator().next());
        }
        return bucket.tryTake(1, rate, monotonicMillis.getAsLong());
    }

    /** Counts a connection, and tells how long its listener must wait before it takes the next. */
    synchronized long pauseAfter(String listener) {
        TokenBucket own = byListener.computeIfAbsent(listener, first -> new TokenBucket(rates.burstMillis()));
        return Math.max(
                charge(own, rates.byListener().getOrDefault(listener, UNLIMITED)),
                charge(total, rates.exempt().contains(listener) ? UNLIMITED : rates.total()));
    }

    private long charge(TokenBucket bucket, int rate) {
        if (rate == UNLIMITED) {
            return 0;
        }
        long nowMillis = monotonicMillis.getAsLong();
        bucket.take(1, rate, nowMillis);
        return Math.min(LONGEST_PAUSE_MILLIS, bucket.debtMillis(rate, nowMillis));
    }
}
