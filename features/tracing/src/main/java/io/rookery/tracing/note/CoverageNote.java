package io.rookery.tracing.note;

/** Says that none of a broker's notes from between two times is missing. Wherever none says so, some may be. */
public record CoverageNote(int broker, Kind kind, long fromMillis, long toMillis) {
    /** How that is known. */
    public enum Kind {
        /** The broker has written them. */
        RUNNING,
        /** The same, and it was about to stop. */
        STOPPED,
        /** Another broker saw that it was not in the cluster. */
        AWAY
    }
}
