package io.rookery.replication.fetch;

import io.rookery.protocol.Principal;
import java.util.function.Predicate;

/**
 * Who fetches. Only the principal that opened a session may use it.
 *
 * @param readable the topics that it may read; an unequal one makes a session look at all of its partitions again
 */
public record FetchOrigin(Principal principal, Predicate<String> readable) {
    /** For a follower, whose one right covers them all. */
    public static final Predicate<String> ALL_TOPICS = topic -> true;

    /** For a broker without an authorizer. */
    public static final FetchOrigin UNCHECKED = new FetchOrigin(Principal.ANONYMOUS, ALL_TOPICS);

    boolean isLimited() {
        return !readable.equals(ALL_TOPICS);
    }
}
