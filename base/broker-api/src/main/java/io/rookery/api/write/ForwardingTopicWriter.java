package io.rookery.api.write;

import io.netty.buffer.ByteBuf;
import io.netty.buffer.Unpooled;
import io.rookery.api.BrokerContext;
import io.rookery.api.metadata.ClusterSnapshot;
import io.rookery.api.peer.CallFormat;
import io.rookery.api.peer.PeerCalls;
import io.rookery.protocol.ApiException;
import io.rookery.protocol.ErrorCode;
import io.rookery.protocol.LeaderAndEpoch;
import io.rookery.protocol.Records;
import io.rookery.protocol.TopicPartition;
import io.rookery.protocol.Uuid;
import io.rookery.protocol.message.RequestChannel;
import io.rookery.protocol.message.WriteTopicsRequest;
import io.rookery.protocol.message.WriteTopicsRequest.Call;
import io.rookery.protocol.message.WriteTopicsResponse;
import io.rookery.protocol.message.WriteTopicsResponse.Answer;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionStage;
import java.util.function.IntFunction;
import java.util.function.Supplier;

/** Takes each call to the broker that leads its partition, which may be this one. */
final class ForwardingTopicWriter implements TopicWriter {
    // Longer than a leader waits for its followers, so that it can say which of the partitions is stuck.
    private static final int TIMEOUT_MILLIS = 30_000;
    private static final int CALL_BYTES = 64;

    private record Forwarded(Uuid topicId, int partition, int leader, CompletableFuture<Answer> answer) {}

    private final BrokerContext context;
    private final TopicWriter local;
    private final PeerCalls<Call, Answer> peers;
    private final Set<Forwarded> underWay = new LinkedHashSet<>();

    ForwardingTopicWriter(BrokerContext context, TopicWriter local) {
        this.context = context;
        this.local = local;
        peers = new PeerCalls<>(context, "writer", TIMEOUT_MILLIS, new Format());
        context.metadata().onChange((before, after) -> {
            if (!callsUnderWay().isEmpty()) {
                context.scheduler().workers().execute(() -> callsUnderWay().forEach(this::failIfDeposed));
            }
        });
    }

    @Override
    public CompletionStage<Long> append(Uuid topicId, int partition, ByteBuf batch) {
        return atLeader(
                topicId,
                partition,
                () -> local.append(topicId, partition, batch),
                leader -> forward(
                                leader,
                                new Call(topicId, partition, new Records.InBuffer(Unpooled.copiedBuffer(batch))))
                        .thenApply(Answer::baseOffset));
    }

    @Override
    public CompletionStage<PartitionOffsets> offsets(Uuid topicId, int partition) {
        return atLeader(
                topicId,
                partition,
                () -> local.offsets(topicId, partition),
                leader -> forward(leader, new Call(topicId, partition, null)).thenApply(answer -> {
                    WriteTopicsResponse.Offsets found = Objects.requireNonNull(answer.offsets());
                    return new PartitionOffsets(
                            found.startOffset(),
                            found.lastStableOffset(),
                            found.highWatermark(),
                            found.endOffset(),
                            found.leaderEpoch());
                }));
    }

    void close() {
        peers.close();
    }

    private <T> CompletionStage<T> atLeader(
            Uuid topicId, int partition, Supplier<CompletionStage<T>> here, IntFunction<CompletionStage<T>> elsewhere) {
        int leader;
        try {
            leader = leaderOf(topicId, partition);
        } catch (ApiException unknown) {
            return CompletableFuture.failedFuture(unknown);
        }
        return leader == context.brokerId() ? here.get() : elsewhere.apply(leader);
    }

    private int leaderOf(Uuid topicId, int partition) {
        ClusterSnapshot cluster = context.metadata().snapshot();
        var id = new TopicPartition(cluster.requireName(topicId), partition);
        int leader = cluster.partition(id)
                .orElseThrow(() -> new ApiException(
                        ErrorCode.UNKNOWN_TOPIC_OR_PARTITION,
                        "Topic " + id.topic() + " has no partition " + partition + "."))
                .term()
                .leader();
        if (leader == LeaderAndEpoch.NO_LEADER) {
            throw new ApiException(ErrorCode.LEADER_NOT_AVAILABLE, id + " has no leader.");
        }
        return leader;
    }

    private CompletionStage<Answer> forward(int leader, Call call) {
        var forwarded = new Forwarded(call.topicId(), call.partition(), leader, peers.send(leader, call));
        synchronized (underWay) {
            underWay.add(forwarded);
        }
        // The metadata may have changed just before the call was listed.
        failIfDeposed(forwarded);
        return forwarded
                .answer()
                .whenComplete((answer, failure) -> {
                    synchronized (underWay) {
                        underWay.remove(forwarded);
                    }
                })
                .thenApply(ForwardingTopicWriter::checked);
    }

    private List<Forwarded> callsUnderWay() {
        synchronized (underWay) {
            return List.copyOf(underWay);
        }
    }

    // A leader that was replaced for being cut off or slow may not answer before the time-out.
    private void failIfDeposed(Forwarded call) {
        try {
            if (leaderOf(call.topicId(), call.partition()) != call.leader()) {
                throw new ApiException(
                        ErrorCode.NOT_LEADER_OR_FOLLOWER,
                        "Broker " + call.leader() + " stopped leading the partition before it answered.");
            }
        } catch (ApiException deposed) {
            call.answer().completeExceptionally(deposed);
        }
    }

    private static Answer checked(Answer answer) {
        if (answer.errorCode() != ErrorCode.NONE) {
            throw new ApiException(answer.errorCode(), String.valueOf(answer.errorMessage()));
        }
        return answer;
    }

    private static final class Format implements CallFormat<Call, Answer> {
        @Override
        public CompletionStage<Answers<Answer>> send(RequestChannel channel, long firstNumber, List<Call> calls) {
            return channel.send(new WriteTopicsRequest(firstNumber, calls), 0)
                    .thenApply(response -> new Answers<>(response.errorCode(), response.numbers(), response.answers()));
        }

        @Override
        public long sizeOf(Call call) {
            Records records = call.records();
            return CALL_BYTES + (records == null ? 0L : records.sizeInBytes());
        }
    }
}
