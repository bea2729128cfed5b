package io.rookery.api.peer;

import io.rookery.protocol.ErrorCode;
import io.rookery.protocol.message.RequestChannel;
import java.util.List;
import java.util.concurrent.CompletionStage;

/**
 * How one API carries calls and their answers. The network must let its requests overlap on a connection, and {@link
 * PeerAnswers} must serve it.
 *
 * @param <C> a call, which holds only heap memory, so it may be dropped
 * @param <A> an answer
 */
public interface CallFormat<C, A> {
    /** A message takes no further call or answer once it has this much. */
    int FULL_BYTES = 1 << 20;

    /** One response: an error for the whole request, or answers with the numbers of their calls. */
    record Answers<T>(ErrorCode error, List<Long> numbers, List<T> answers) {}

    /** Sends one request. Its calls, of which there may be none, are numbered upwards from the first. */
    CompletionStage<Answers<A>> send(RequestChannel channel, long firstNumber, List<C> calls);

    long sizeOf(C call);
}
