package io.rookery.coordinator;

import io.rookery.protocol.records.Compression;
import java.util.List;

/** The settings that the group coordinator acts on. */
public record GroupConfig(Offsets offsets, Classic classic, Consumer consumer, long maxBytes) {
    /** Committed offsets, and the topic that holds them. */
    public record Offsets(
            int maxMetadataLength,
            long retentionMillis,
            long retentionCheckMillis,
            int loadChunkBytes,
            Compression compression) {}

    /** Groups whose leader assigns the partitions. */
    public record Classic(int minSessionMillis, int maxSessionMillis, int initialDelayMillis, int maxSize) {}

    /**
     * Groups whose partitions the broker assigns (KIP-848).
     *
     * @param assignors "uniform", "range" or both, the default first
     */
    public record Consumer(int sessionMillis, int heartbeatMillis, int maxSize, List<String> assignors) {}
}
