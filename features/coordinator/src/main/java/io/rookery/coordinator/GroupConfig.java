package io.rookery.coordinator;

import static java.util.Objects.requireNonNull;

import io.rookery.protocol.records.Compression;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** The settings that the group coordinator acts on, but for those that each group can have its own value of. */
public record GroupConfig(Offsets offsets, Classic classic, Consumer consumer, long maxBytes) {
    /** Committed offsets, and the topic that holds them. */
    public record Offsets(
            int maxMetadataLength,
            long retentionMillis,
            long retentionCheckMillis,
            int loadChunkBytes,
            Compression compression) {
        /** Every value must be given. */
        public static Builder builder() {
            return new Builder();
        }

        /** Takes the values by name. */
        public static final class Builder {
            private @Nullable Integer maxMetadataLength;
            private @Nullable Long retentionMillis;
            private @Nullable Long retentionCheckMillis;
            private @Nullable Integer loadChunkBytes;
            private @Nullable Compression compression;

            private Builder() {}

            public Builder maxMetadataLength(int value) {
                maxMetadataLength = value;
                return this;
            }

            public Builder retentionMillis(long value) {
                retentionMillis = value;
                return this;
            }

            public Builder retentionCheckMillis(long value) {
                retentionCheckMillis = value;
                return this;
            }

            public Builder loadChunkBytes(int value) {
                loadChunkBytes = value;
                return this;
            }

            public Builder compression(Compression value) {
                compression = value;
                return this;
            }

            public Offsets build() {
                return new Offsets(
                        requireNonNull(maxMetadataLength, "maxMetadataLength"),
                        requireNonNull(retentionMillis, "retentionMillis"),
                        requireNonNull(retentionCheckMillis, "retentionCheckMillis"),
                        requireNonNull(loadChunkBytes, "loadChunkBytes"),
                        requireNonNull(compression, "compression"));
            }
        }
    }

    /** Groups whose leader assigns the partitions. */
    public record Classic(int minSessionMillis, int maxSessionMillis, int initialDelayMillis, int maxSize) {
        /** Every value must be given. */
        public static Builder builder() {
            return new Builder();
        }

        /** Takes the values by name. */
        public static final class Builder {
            private @Nullable Integer minSessionMillis;
            private @Nullable Integer maxSessionMillis;
            private @Nullable Integer initialDelayMillis;
            private @Nullable Integer maxSize;

            private Builder() {}

            public Builder minSessionMillis(int value) {
                minSessionMillis = value;
                return this;
            }

            public Builder maxSessionMillis(int value) {
                maxSessionMillis = value;
                return this;
            }

            public Builder initialDelayMillis(int value) {
                initialDelayMillis = value;
                return this;
            }

            public Builder maxSize(int value) {
                maxSize = value;
                return this;
            }

            public Classic build() {
                return new Classic(
                        requireNonNull(minSessionMillis, "minSessionMillis"),
                        requireNonNull(maxSessionMillis, "maxSessionMillis"),
                        requireNonNull(initialDelayMillis, "initialDelayMillis"),
                        requireNonNull(maxSize, "maxSize"));
            }
        }
    }

    /**
     * Groups whose partitions the broker assigns (KIP-848).
     *
     * @param assignors "uniform", "range" or both, the default first
     */
    public record Consumer(int maxSize, List<String> assignors) {}
}
