package io.rookery.coordinator.transaction;

import io.rookery.protocol.MalformedMessageException;
import java.util.stream.Stream;

/** Where a transactional id stands. */
enum TransactionStatus {
    EMPTY(0, "Empty"),
    ONGOING(1, "Ongoing"),
    PREPARE_COMMIT(2, "PrepareCommit"),
    PREPARE_ABORT(3, "PrepareAbort"),
    COMPLETE_COMMIT(4, "CompleteCommit"),
    COMPLETE_ABORT(5, "CompleteAbort"),
    // Kafka has these two in memory only. Tools may still ask for them.
    DEAD(6, "Dead"),
    PREPARE_EPOCH_FENCE(7, "PrepareEpochFence");

    private final byte code;
    private final String label;

    TransactionStatus(int code, String label) {
        this.code = (byte) code;
        this.label = label;
    }

    static TransactionStatus of(int code) {
        return Stream.of(values())
                .filter(status -> status.code == code)
                .findFirst()
                .orElseThrow(() -> new MalformedMessageException("a transaction has the unknown status " + code));
    }

    byte code() {
        return code;
    }

    String label() {
        return label;
    }

    /** The outcome is decided, and the markers are being written. */
    boolean isEnding() {
        return this == PREPARE_COMMIT || this == PREPARE_ABORT;
    }

    boolean isOpen() {
        return this == ONGOING || isEnding();
    }

    boolean isDecidedAs(boolean commit) {
        return commit
                ? this == PREPARE_COMMIT || this == COMPLETE_COMMIT
                : this == PREPARE_ABORT || this == COMPLETE_ABORT;
    }
}
