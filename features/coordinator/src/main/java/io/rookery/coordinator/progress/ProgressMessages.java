package io.rookery.coordinator.progress;

import io.rookery.api.peer.CallFormat;
import io.rookery.api.peer.PeerAnswers;
import io.rookery.api.progress.ProgressStore;
import io.rookery.protocol.Bytes;
import io.rookery.protocol.ErrorCode;
import io.rookery.protocol.message.AccessProgressRequest;
import io.rookery.protocol.message.AccessProgressRequest.Call;
import io.rookery.protocol.message.AccessProgressResponse;
import io.rookery.protocol.message.AccessProgressResponse.Answer;
import io.rookery.protocol.message.RequestChannel;
import java.util.List;
import java.util.NavigableMap;
import java.util.TreeMap;
import java.util.concurrent.CompletionStage;
import java.util.concurrent.Executor;

/** How the store's calls and answers travel between brokers. */
final class ProgressMessages implements CallFormat<Call, Answer> {
    /** The answer to a call whose expected id is out of date. It names the current one. */
    static final ErrorCode CONFLICT = ErrorCode.INVALID_UPDATE_VERSION;

    // A request may list only so many things, so each counts for more than its few bytes.
    private static final long ELEMENT_BYTES = ProgressStore.ENTRY_OVERHEAD_BYTES;

    static Answer refusal(ErrorCode code, String message) {
        return Answer.builder().errorCode(code).errorMessage(message).build();
    }

    static NavigableMap<Long, Bytes> entriesOf(Answer answer) {
        NavigableMap<Long, Bytes> entries = new TreeMap<>();
        answer.entries().forEach(entry -> entries.put(entry.id(), entry.value()));
        return entries;
    }

    @Override
    public CompletionStage<Answers<Answer>> send(RequestChannel channel, long firstNumber, List<Call> calls) {
        return channel.send(new AccessProgressRequest(firstNumber, calls), 0)
                .thenApply(response -> new Answers<>(response.errorCode(), response.numbers(), response.answers()));
    }

    @Override
    public long sizeOf(Call call) {
        long bytes = ELEMENT_BYTES * (1 + call.deletes().size()) + call.owner().length();
        for (AccessProgressRequest.Entry put : call.puts()) {
            bytes += ProgressSlots.sizeOf(put.value());
        }
        return bytes;
    }

    /** The serving side of one connection. */
    static final class Answering extends PeerAnswers<Answer, AccessProgressResponse> {
        Answering(Executor loop) {
            super(loop);
        }

        @Override
        protected AccessProgressResponse response(List<Long> numbers, List<Answer> answers) {
            return new AccessProgressResponse(ErrorCode.NONE, numbers, answers);
        }

        @Override
        protected long sizeOf(Answer answer) {
            long bytes = ELEMENT_BYTES * (1 + answer.keys().size());
            for (AccessProgressResponse.Entry entry : answer.entries()) {
                bytes += ProgressSlots.sizeOf(entry.value());
            }
            return bytes;
        }
    }
}
