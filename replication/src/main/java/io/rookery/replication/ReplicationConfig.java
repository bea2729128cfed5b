package io.rookery.replication;

import static java.util.Objects.requireNonNull;

import io.rookery.protocol.FlushBeforeAck;
import io.rookery.replication.fetch.FetchLimits;
import io.rookery.replication.follower.FollowerConfig;
import org.jspecify.annotations.Nullable;

/** The broker's settings that replication acts on. */
public record ReplicationConfig(
        int brokerId, long maxLagMillis, FlushBeforeAck flushBeforeAck, FetchLimits fetches, FollowerConfig followers) {
    /** Every value must be given. */
    public static Builder builder() {
        return new Builder();
    }

    /** Takes the values by name. */
    public static final class Builder {
        private @Nullable Integer brokerId;
        private @Nullable Long maxLagMillis;
        private @Nullable FlushBeforeAck flushBeforeAck;
        private @Nullable FetchLimits fetches;
        private @Nullable FollowerConfig followers;

        private Builder() {}

        public Builder brokerId(int value) {
            brokerId = value;
            return this;
        }

        public Builder maxLagMillis(long value) {
            maxLagMillis = value;
            return this;
        }

        public Builder flushBeforeAck(FlushBeforeAck value) {
            flushBeforeAck = value;
            return this;
        }

        public Builder fetches(FetchLimits value) {
            fetches = value;
            return this;
        }

        public Builder followers(FollowerConfig value) {
            followers = value;
            return this;
        }

        public ReplicationConfig build() {
            return new ReplicationConfig(
                    requireNonNull(brokerId, "brokerId"),
                    requireNonNull(maxLagMillis, "maxLagMillis"),
                    requireNonNull(flushBeforeAck, "flushBeforeAck"),
                    requireNonNull(fetches, "fetches"),
                    requireNonNull(followers, "followers"));
        }
    }
}
