package io.rookery.replication.fetch;

import static java.util.Objects.requireNonNull;

import org.jspecify.annotations.Nullable;

/**
 * The broker's bounds on fetches.
 *
 * @param rackAware whether consumers are sent to a follower in their own rack
 */
public record FetchLimits(int maxResponseBytes, int maxSessions, boolean rackAware) {
    /** Every value must be given. */
    public static Builder builder() {
        return new Builder();
    }

    /** Takes the values by name. */
    public static final class Builder {
        private @Nullable Integer maxResponseBytes;
        private @Nullable Integer maxSessions;
        private @Nullable Boolean rackAware;

        private Builder() {}

        public Builder maxResponseBytes(int value) {
            maxResponseBytes = value;
            return this;
        }

        public Builder maxSessions(int value) {
            maxSessions = value;
            return this;
        }

        public Builder rackAware(boolean value) {
            rackAware = value;
            return this;
        }

        public FetchLimits build() {
            return new FetchLimits(
                    requireNonNull(maxResponseBytes, "maxResponseBytes"),
                    requireNonNull(maxSessions, "maxSessions"),
                    requireNonNull(rackAware, "rackAware"));
        }
    }
}
