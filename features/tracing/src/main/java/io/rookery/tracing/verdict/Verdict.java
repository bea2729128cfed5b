package io.rookery.tracing.verdict;

import io.rookery.api.trace.ClientIdentity;
import io.rookery.tracing.note.OffsetSpan;

/**
 * What a group did with some offsets, between two times.
 *
 * @param client who moved the group, if that is known
 */
public record Verdict(
        Kind kind, String group, OffsetSpan span, long millis, long untilMillis, Reason reason, ClientIdentity client) {
    /** The audit's columns. Offsets that are unknown also have a verdict of committed. */
    public enum Kind {
        COMMITTED,
        READ_AGAIN,
        SKIPPED,
        REMOVED,
        UNKNOWN
    }

    /** The evidence for it. */
    public enum Reason {
        READING,
        RESET,
        SEEK,
        NOT_FETCHED,
        REMOVAL,
        GAP,
        OTHER_FETCHER
    }

    public boolean isMiss() {
        return kind == Kind.SKIPPED || kind == Kind.REMOVED;
    }

    /** A sentence about them, with the word for one record or for several. */
    public String explain(String them) {
        String by = client.equals(ClientIdentity.NONE) ? "" : " by " + ClientNames.of(client);
        return switch (reason) {
            case READING -> (kind == Kind.READ_AGAIN ? "Read again" : "Committed") + by + ".";
            case RESET -> "A reset%s moved the group past %s.".formatted(by, them);
            case SEEK -> "A seek%s jumped over %s, and the group then committed a later offset.".formatted(by, them);
            case NOT_FETCHED ->
                "A commit%s passed %s, and no client of the group had fetched %s.".formatted(by, them, them);
            case REMOVAL -> "Retention or a request removed %s before the group had read %s.".formatted(them, them);
            case GAP ->
                "The group is past %s. Whether it read %s is unknown, as notes are missing.".formatted(them, them);
            case OTHER_FETCHER ->
                "The group is past %s. Only a client that has committed for no group fetched %s, which may or may not be one of its own."
                        .formatted(them, them);
        };
    }
}
