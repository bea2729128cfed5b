package io.rookery.replication.follower;

import static java.util.Objects.requireNonNull;

import org.jspecify.annotations.Nullable;

/** How followers fetch: the {@code replica.fetch} settings. */
public record FollowerConfig(
        int fetchersPerLeader,
        int maxWaitMillis,
        int minBytes,
        int maxPartitionBytes,
        int maxResponseBytes,
        long maxBackoffMillis) {
    /** Every value must be given. */
    public static Builder builder() {
        return new Builder();
    }

    /** Takes the values by name. */
    public static final class Builder {
        private @Nullable Integer fetchersPerLeader;
        private @Nullable Integer maxWaitMillis;
        private @Nullable Integer minBytes;
        private @Nullable Integer maxPartitionBytes;
        private @Nullable Integer maxResponseBytes;
        private @Nullable Long maxBackoffMillis;

        private Builder() {}

        public Builder fetchersPerLeader(int value) {
            fetchersPerLeader = value;
            return this;
        }

        public Builder maxWaitMillis(int value) {
            maxWaitMillis = value;
            return this;
        }

        public Builder minBytes(int value) {
            minBytes = value;
            return this;
        }

        public Builder maxPartitionBytes(int value) {
            maxPartitionBytes = value;
            return this;
        }

        public Builder maxResponseBytes(int value) {
            maxResponseBytes = value;
            return this;
        }

        public Builder maxBackoffMillis(long value) {
            maxBackoffMillis = value;
            return this;
        }

        public FollowerConfig build() {
            return new FollowerConfig(
                    requireNonNull(fetchersPerLeader, "fetchersPerLeader"),
                    requireNonNull(maxWaitMillis, "maxWaitMillis"),
                    requireNonNull(minBytes, "minBytes"),
                    requireNonNull(maxPartitionBytes, "maxPartitionBytes"),
                    requireNonNull(maxResponseBytes, "maxResponseBytes"),
                    requireNonNull(maxBackoffMillis, "maxBackoffMillis"));
        }
    }
}
