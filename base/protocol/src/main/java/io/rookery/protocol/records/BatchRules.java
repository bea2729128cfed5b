package io.rookery.protocol.records;

import java.util.Optional;

/**
 * What a topic asks of a client's batch.
 *
 * @param compression empty to keep the producer's
 * @param appendTime whether the broker's time replaces the producer's
 * @param maxInflatedBytes the most that a compressed batch's records may amount to
 */
public record BatchRules(
        int maxBatchBytes,
        Optional<Compression> compression,
        boolean appendTime,
        long maxPastMillis,
        long maxFutureMillis,
        boolean requiresKeys,
        long maxInflatedBytes) {}
