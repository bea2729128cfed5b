package io.rookery.routing;

import java.util.Collection;

/** Tells from the keys of a topic's settings whether it is the source of routes. */
public final class RouteKeys {
    private static final String PREFIX = "rookery.route.";
    private static final String DELAY_SUFFIX = ".delay.ms";

    private RouteKeys() {}

    public static boolean anyIn(Collection<String> keys) {
        return keys.stream().anyMatch(key -> key.startsWith(PREFIX));
    }

    /** Whether a route has a delay of its own, which counts from the take time of every record. */
    static boolean anyDelayIn(Collection<String> keys) {
        return keys.stream().anyMatch(key -> key.startsWith(PREFIX) && key.endsWith(DELAY_SUFFIX));
    }
}
