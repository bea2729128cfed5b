package io.rookery.api.write;

import io.netty.buffer.Unpooled;
import io.rookery.api.BrokerContext;
import io.rookery.api.BrokerModule;
import io.rookery.api.peer.PeerAnswers;
import io.rookery.api.route.Caller;
import io.rookery.api.route.Route;
import io.rookery.protocol.ApiException;
import io.rookery.protocol.ErrorCode;
import io.rookery.protocol.Records;
import io.rookery.protocol.acl.AclOperation;
import io.rookery.protocol.message.Api;
import io.rookery.protocol.message.WriteTopicsRequest;
import io.rookery.protocol.message.WriteTopicsRequest.Call;
import io.rookery.protocol.message.WriteTopicsResponse;
import io.rookery.protocol.message.WriteTopicsResponse.Answer;
import io.rookery.runtime.Stages;
import java.util.List;
import java.util.concurrent.CompletionStage;
import java.util.concurrent.Executor;

/** Gives features their {@link TopicWriter}, and serves the writers of other brokers. */
public final class TopicWriterModule implements BrokerModule {
    private static final int ANSWER_BYTES = 256;

    private final TopicWriter local;
    private final ForwardingTopicWriter writer;

    /** The local writer serves the partitions that this broker leads, and refuses the others. */
    public TopicWriterModule(BrokerContext context, TopicWriter local) {
        this.local = local;
        writer = new ForwardingTopicWriter(context, local);
    }

    public TopicWriter writer() {
        return writer;
    }

    @Override
    public List<Route> routes() {
        return List.of(Route.of(Api.WRITE_TOPICS, WriteTopicsRequest.class)
                .needsOnCluster(AclOperation.CLUSTER_ACTION, (request, error) -> {
                    request.release();
                    return new WriteTopicsResponse(error.code(), List.of(), List.of());
                })
                .notAudited()
                .handledBy(this::handle));
    }

    @Override
    public void close() {
        writer.close();
    }

    private CompletionStage<WriteTopicsResponse> handle(Caller caller, WriteTopicsRequest request) {
        try {
            return caller.connection()
                    .state(Answering.class, () -> new Answering(caller.loop()))
                    .respondTo(
                            request.firstNumber(),
                            request.calls().stream().map(this::serve).toList());
        } finally {
            request.release();
        }
    }

    private CompletionStage<Answer> serve(Call call) {
        Records records = call.records();
        CompletionStage<Answer> answer = records == null
                ? local.offsets(call.topicId(), call.partition()).thenApply(TopicWriterModule::answer)
                : local.append(
                                call.topicId(),
                                call.partition(),
                                records instanceof Records.InBuffer batch ? batch.buffer() : Unpooled.EMPTY_BUFFER)
                        .thenApply(offset -> new Answer(ErrorCode.NONE, null, offset, null));
        return answer.exceptionally(failure -> refusal(Stages.cause(failure)));
    }

    private static Answer answer(PartitionOffsets found) {
        var offsets = new WriteTopicsResponse.Offsets(
                found.startOffset(),
                found.lastStableOffset(),
                found.highWatermark(),
                found.endOffset(),
                found.leaderEpoch());
        return new Answer(ErrorCode.NONE, null, -1, offsets);
    }

    private static Answer refusal(Throwable failure) {
        ErrorCode code = failure instanceof ApiException refused ? refused.code() : ErrorCode.UNKNOWN_SERVER_ERROR;
        return new Answer(code, failure.getMessage(), -1, null);
    }

    private static final class Answering extends PeerAnswers<Answer, WriteTopicsResponse> {
        Answering(Executor loop) {
            super(loop);
        }

        @Override
        protected WriteTopicsResponse response(List<Long> numbers, List<Answer> answers) {
            return new WriteTopicsResponse(ErrorCode.NONE, numbers, answers);
        }

        @Override
        protected long sizeOf(Answer answer) {
            return ANSWER_BYTES;
        }
    }
}
