package io.rookery.coordinator.transaction;

import io.rookery.coordinator.Producer;
import io.rookery.protocol.ErrorCode;
import org.jspecify.annotations.Nullable;

/** The answer to a command. A granted one comes with the state that granted it; a refusal may have a reason. */
record Outcome(
        ErrorCode error,
        @Nullable TransactionState state,
        @Nullable String reason) {
    static Outcome granted(@Nullable TransactionState state) {
        return new Outcome(ErrorCode.NONE, state, null);
    }

    static Outcome refused(ErrorCode error) {
        return new Outcome(error, null, null);
    }

    Producer producer() {
        return state == null ? Producer.NONE : state.producer();
    }

    /** Versions from before PRODUCER_FENCED get the code that they know. */
    ErrorCode errorFor(int version, int firstWithFenced) {
        return error == ErrorCode.PRODUCER_FENCED && version < firstWithFenced
                ? ErrorCode.INVALID_PRODUCER_EPOCH
                : error;
    }
}
