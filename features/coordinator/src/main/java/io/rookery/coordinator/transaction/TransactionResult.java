package io.rookery.coordinator.transaction;

import io.rookery.coordinator.ProducerIdAndEpoch;
import io.rookery.protocol.ErrorCode;
import org.jspecify.annotations.Nullable;

/** The answer to a command. A granted one comes with the state that granted it; a refusal may have a reason. */
record TransactionResult(
        ErrorCode error,
        @Nullable TransactionState state,
        @Nullable String reason) {
    static TransactionResult granted(@Nullable TransactionState state) {
        return new TransactionResult(ErrorCode.NONE, state, null);
    }

    static TransactionResult refused(ErrorCode error) {
        return new TransactionResult(error, null, null);
    }

    ProducerIdAndEpoch producer() {
        return state == null ? ProducerIdAndEpoch.NONE : state.producer();
    }

    /** Versions from before PRODUCER_FENCED get the code that they know. */
    ErrorCode errorFor(int version, int firstWithFenced) {
        return error == ErrorCode.PRODUCER_FENCED && version < firstWithFenced
                ? ErrorCode.INVALID_PRODUCER_EPOCH
                : error;
    }
}
