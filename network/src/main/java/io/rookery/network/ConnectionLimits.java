package io.rookery.network;

import java.util.Map;
import java.util.Set;

/**
 * How many connections a transport accepts.
 *
 * @param total on all listeners together
 * @param totalCure ends the line that tells of a connection over the total
 * @param byAddress replaces perAddress for these IP addresses or host names
 * @param byListener holds besides the total
 */
public record ConnectionLimits(
        int total,
        String totalCure,
        int perAddress,
        Map<String, Integer> byAddress,
        Map<String, Integer> byListener,
        Reserve reserve) {
    static final ConnectionLimits NONE = new ConnectionLimits(
            Integer.MAX_VALUE, "", Integer.MAX_VALUE, Map.of(), Map.of(), new Reserve(0, Set.of(), false));

    /**
     * Places beyond the total, so that clients cannot shut out the other brokers.
     *
     * @param listeners those that brokers connect to
     * @param brokersOnly whether a request that only clients send loses its place, as it must if they have no listener
     *     of their own
     */
    public record Reserve(int places, Set<String> listeners, boolean brokersOnly) {}
}
