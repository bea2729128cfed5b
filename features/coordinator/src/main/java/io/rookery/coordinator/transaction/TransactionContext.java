package io.rookery.coordinator.transaction;

import io.rookery.runtime.Clock;
import java.util.concurrent.CompletionStage;
import java.util.function.Supplier;

/**
 * What all partitions of one broker's coordinator share.
 *
 * @param producerIds gives one that was never used, or fails
 */
record TransactionContext(
        TransactionConfig config,
        Clock clock,
        TransactionMemory memory,
        MarkerSender markers,
        Supplier<CompletionStage<Long>> producerIds) {}
