package io.rookery.registry.topics;

import java.util.Locale;
import java.util.stream.Stream;

/** Who has started a reassignment. */
public enum ReassignmentOwner {
    /** A user, or the growth of a provisional assignment. It is also the owner of what another controller has stored. */
    REQUEST,
    REBUILD,
    BALANCE;

    /** As the topic's node, and an operator, read it. */
    public String label() {
        return name().toLowerCase(Locale.ROOT);
    }

    /** What a later release has started is left alone, as a user's would be. */
    static ReassignmentOwner of(String label) {
        return Stream.of(values())
                .filter(owner -> owner.label().equals(label))
                .findFirst()
                .orElse(REQUEST);
    }
}
