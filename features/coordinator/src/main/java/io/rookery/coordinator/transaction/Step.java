package io.rookery.coordinator.transaction;

import io.rookery.coordinator.Producer;
import io.rookery.protocol.ErrorCode;
import java.util.function.Function;

/** What is to be done about a request. */
sealed interface Step {
    Step GRANT = new Answer(ErrorCode.NONE);
    Step WAIT = new Wait();

    /** Nothing is written. */
    record Answer(ErrorCode error) implements Step {}

    /** The request is looked at again once the markers are written. */
    record Wait() implements Step {}

    /** The request is granted once the state is replicated. */
    record Store(TransactionState next) implements Step {}

    /** The request waits while this transaction ends. */
    record EndFirst(TransactionState next) implements Step {}

    /** As {@link Store}, for a state that needs a producer id that was never used. */
    record StoreWithNewId(Function<Producer, TransactionState> next) implements Step {}
}
