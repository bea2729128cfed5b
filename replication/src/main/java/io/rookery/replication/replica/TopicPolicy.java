package io.rookery.replication.replica;

import static java.util.Objects.requireNonNull;

import io.rookery.log.LogConfig;
import io.rookery.protocol.MinimumIsr;
import io.rookery.protocol.records.BatchRules;
import io.rookery.protocol.records.RecordExpiry;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * The settings of a topic, as its replicas need them.
 *
 * @param trimmable whether {@code cleanup.policy} allows records to be deleted by offset
 * @param convertsDown whether consumers that know only record formats 0 and 1 are served
 * @param expiry empty unless records expire
 * @param source what all this was made from, for features to read their own {@link #settings} in
 */
public record TopicPolicy(
        LogConfig log,
        BatchRules batches,
        MinimumIsr minInSyncReplicas,
        boolean trimmable,
        boolean convertsDown,
        ThrottledReplicas throttledLeaders,
        ThrottledReplicas throttledFollowers,
        Optional<RecordExpiry> expiry,
        Object source) {
    /** All of the topic's settings. Replication does not know their class, which is {@code TopicSettings}. */
    public <T> T settings(Class<T> type) {
        return type.cast(source);
    }
    /** Every value must be given, except for the expiry. */
    public static Builder builder() {
        return new Builder();
    }

    /** Takes the values by name. */
    public static final class Builder {
        private @Nullable LogConfig log;
        private @Nullable BatchRules batches;
        private @Nullable MinimumIsr minInSyncReplicas;
        private @Nullable Boolean trimmable;
        private @Nullable Boolean convertsDown;
        private @Nullable ThrottledReplicas throttledLeaders;
        private @Nullable ThrottledReplicas throttledFollowers;

        private Optional<RecordExpiry> expiry = Optional.empty();
        private @Nullable Object source;

        private Builder() {}

        public Builder log(LogConfig value) {
            log = value;
            return this;
        }

        public Builder batches(BatchRules value) {
            batches = value;
            return this;
        }

        public Builder minInSyncReplicas(MinimumIsr value) {
            minInSyncReplicas = value;
            return this;
        }

        public Builder trimmable(boolean value) {
            trimmable = value;
            return this;
        }

        public Builder convertsDown(boolean value) {
            convertsDown = value;
            return this;
        }

        public Builder throttledLeaders(ThrottledReplicas value) {
            throttledLeaders = value;
            return this;
        }

        public Builder throttledFollowers(ThrottledReplicas value) {
            throttledFollowers = value;
            return this;
        }

        public Builder expiry(Optional<RecordExpiry> value) {
            expiry = value;
            return this;
        }

        public Builder source(Object value) {
            source = value;
            return this;
        }

        public TopicPolicy build() {
            return new TopicPolicy(
                    requireNonNull(log, "log"),
                    requireNonNull(batches, "batches"),
                    requireNonNull(minInSyncReplicas, "minInSyncReplicas"),
                    requireNonNull(trimmable, "trimmable"),
                    requireNonNull(convertsDown, "convertsDown"),
                    requireNonNull(throttledLeaders, "throttledLeaders"),
                    requireNonNull(throttledFollowers, "throttledFollowers"),
                    expiry,
                    requireNonNull(source, "source"));
        }
    }
}
