package io.rookery.coordinator.transaction;

import static java.util.Objects.requireNonNull;

import org.jspecify.annotations.Nullable;

/** The settings that the transaction coordinator acts on. */
public record TransactionConfig(
        int maxTimeoutMillis,
        long timeoutCheckMillis,
        long idExpiryMillis,
        long idExpiryCheckMillis,
        int loadChunkBytes,
        long maxBytes) {
    /** Every value must be given. */
    public static Builder builder() {
        return new Builder();
    }

    /** Takes the values by name. */
    public static final class Builder {
        private @Nullable Integer maxTimeoutMillis;
        private @Nullable Long timeoutCheckMillis;
        private @Nullable Long idExpiryMillis;
        private @Nullable Long idExpiryCheckMillis;
        private @Nullable Integer loadChunkBytes;
        private @Nullable Long maxBytes;

        private Builder() {}

        public Builder maxTimeoutMillis(int value) {
            maxTimeoutMillis = value;
            return this;
        }

        public Builder timeoutCheckMillis(long value) {
            timeoutCheckMillis = value;
            return this;
        }

        public Builder idExpiryMillis(long value) {
            idExpiryMillis = value;
            return this;
        }

        public Builder idExpiryCheckMillis(long value) {
            idExpiryCheckMillis = value;
            return this;
        }

        public Builder loadChunkBytes(int value) {
            loadChunkBytes = value;
            return this;
        }

        public Builder maxBytes(long value) {
            maxBytes = value;
            return this;
        }

        public TransactionConfig build() {
            return new TransactionConfig(
                    requireNonNull(maxTimeoutMillis, "maxTimeoutMillis"),
                    requireNonNull(timeoutCheckMillis, "timeoutCheckMillis"),
                    requireNonNull(idExpiryMillis, "idExpiryMillis"),
                    requireNonNull(idExpiryCheckMillis, "idExpiryCheckMillis"),
                    requireNonNull(loadChunkBytes, "loadChunkBytes"),
                    requireNonNull(maxBytes, "maxBytes"));
        }
    }
}
