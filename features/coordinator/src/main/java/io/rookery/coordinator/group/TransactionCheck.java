package io.rookery.coordinator.group;

import io.rookery.protocol.ErrorCode;
import java.util.concurrent.CompletionStage;

/** Asks a transaction's coordinator whether the transaction covers the group's partition of the offsets topic. */
public interface TransactionCheck {
    /** Completes on any thread, never exceptionally, with NONE or the code for the producer. */
    CompletionStage<ErrorCode> ask();
}
