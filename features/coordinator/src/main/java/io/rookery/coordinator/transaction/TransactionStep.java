package io.rookery.coordinator.transaction;

import io.rookery.coordinator.ProducerIdAndEpoch;
import io.rookery.protocol.ErrorCode;
import java.util.function.Function;

/** What is to be done about a request. */
sealed interface TransactionStep {
    TransactionStep GRANT = new Answer(ErrorCode.NONE);
    TransactionStep WAIT = new Wait();

    /** Nothing is written. */
    record Answer(ErrorCode error) implements TransactionStep {}

    /** The request is looked at again once the markers are written. */
    record Wait() implements TransactionStep {}

    /** The request is granted once the state is replicated. */
    record Store(TransactionState next) implements TransactionStep {}

    /** The request waits while this transaction ends. */
    record EndFirst(TransactionState next) implements TransactionStep {}

    /** As {@link Store}, for a state that needs a producer id that was never used. */
    record StoreWithNewId(Function<ProducerIdAndEpoch, TransactionState> next) implements TransactionStep {}
}
