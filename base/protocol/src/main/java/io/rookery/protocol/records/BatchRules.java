package io.rookery.protocol.records;

import java.util.Optional;

/**
 * What a topic asks of a client's batch.
 *
 * @param compression empty to keep the producer's
 * @param appendTime whether the broker's time replaces the producer's
 * @param maxInflatedBytes the most that a compressed batch's records may amount to
 * @param check what a feature asks of each record
 */
public record BatchRules(
        int maxBatchBytes,
        Optional<Compression> compression,
        boolean appendTime,
        long maxPastMillis,
        long maxFutureMillis,
        boolean requiresKeys,
        long maxInflatedBytes,
        Optional<RecordCheck> check) {
    /** Starts from rules that every well-formed batch meets. */
    public static Builder builder() {
        return new Builder();
    }

    /** Takes the values by name. */
    public static final class Builder {
        private int maxBatchBytes = Integer.MAX_VALUE;
        private Optional<Compression> compression = Optional.empty();
        private boolean appendTime;
        private long maxPastMillis = Long.MAX_VALUE;
        private long maxFutureMillis = Long.MAX_VALUE;
        private boolean requiresKeys;
        private long maxInflatedBytes = Long.MAX_VALUE;

        private Optional<RecordCheck> check = Optional.empty();

        private Builder() {}

        public Builder maxBatchBytes(int value) {
            maxBatchBytes = value;
            return this;
        }

        public Builder compression(Optional<Compression> value) {
            compression = value;
            return this;
        }

        public Builder appendTime(boolean value) {
            appendTime = value;
            return this;
        }

        public Builder maxPastMillis(long value) {
            maxPastMillis = value;
            return this;
        }

        public Builder maxFutureMillis(long value) {
            maxFutureMillis = value;
            return this;
        }

        public Builder requiresKeys(boolean value) {
            requiresKeys = value;
            return this;
        }

        public Builder maxInflatedBytes(long value) {
            maxInflatedBytes = value;
            return this;
        }

        public Builder check(Optional<RecordCheck> value) {
            check = value;
            return this;
        }

        public BatchRules build() {
            return new BatchRules(
                    maxBatchBytes,
                    compression,
                    appendTime,
                    maxPastMillis,
                    maxFutureMillis,
                    requiresKeys,
                    maxInflatedBytes,
                    check);
        }
    }
}
