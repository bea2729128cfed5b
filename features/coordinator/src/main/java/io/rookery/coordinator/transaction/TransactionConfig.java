package io.rookery.coordinator.transaction;

/** The settings that the transaction coordinator acts on. */
public record TransactionConfig(
        int maxTimeoutMillis,
        long timeoutCheckMillis,
        long idExpiryMillis,
        long idExpiryCheckMillis,
        int loadChunkBytes,
        long maxBytes) {}
