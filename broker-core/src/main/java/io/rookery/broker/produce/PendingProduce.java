package io.rookery.broker.produce;

import io.rookery.api.trace.RangeObserver;
import io.rookery.network.Reply;
import io.rookery.network.RequestContext;
import io.rookery.protocol.ErrorCode;
import io.rookery.protocol.Uuid;
import io.rookery.protocol.message.Api;
import io.rookery.protocol.message.ProduceRequest;
import io.rookery.protocol.message.ProduceResponse;
import io.rookery.protocol.records.InflationBudget;
import io.rookery.runtime.Timer;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionStage;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** One produce request from its arrival to its reply. */
final class PendingProduce {
    // A bad record of seven bytes gets a whole sentence in the answer, so their number is limited.
    private static final int MAX_FAULTS = 10_000;
    // Kafka ignores the time-out of an acks=1 request, so clients may name any.
    private static final int MIN_LEADER_ACK_MILLIS = 30_000;

    private record TopicProduce(String name, Uuid id, List<PartitionProduce> partitions) {}

    private final RequestContext call;
    private final ProduceRequest request;
    private final ProduceContext context;
    private final RangeObserver observer;
    private final List<TopicProduce> topics;
    private final List<PartitionProduce> partitions = new ArrayList<>(1);
    private final CompletableFuture<Reply> reply = new CompletableFuture<>();
    // The unfinished writes, plus one until all of them have been counted.
    private final AtomicInteger awaited = new AtomicInteger(1);
    private volatile Timer timeout = Timer.NONE;
    private boolean claimed;
    private boolean dropped;
    private boolean counted;
    private @Nullable CompletableFuture<?> verification;

    PendingProduce(RequestContext call, ProduceRequest request, ProduceContext context, RangeObserver observer) {
        this.observer = observer;
        this.call = call;
        this.request = request;
        this.context = context;
        this.topics = new ArrayList<>(request.topicData().size());
        for (var topic : request.topicData()) {
            List<PartitionProduce> ofTopic =
                    new ArrayList<>(topic.partitionData().size());
            for (var partition : topic.partitionData()) {
                ofTopic.add(new PartitionProduce(topic, partition));
            }
            topics.add(new TopicProduce(topic.name(), topic.topicId(), ofTopic));
            partitions.addAll(ofTopic);
        }
    }

    CompletionStage<Reply> reply() {
        return reply;
    }

    boolean expectsAnswer() {
        return request.acks() != 0;
    }

    /** Counts its bytes against the budget while it is queued. Call it on the event loop. */
    void setQueued(boolean queued) {
        if (counted != queued) {
            counted = queued;
            call.flow().keep(queued ? call.memory() : -call.memory());
        }
    }

    /** Decides between a worker that would append it and a close that would drop it. */
    synchronized boolean claim() {
        boolean first = !claimed;
        claimed = true;
        return first;
    }

    /** Frees it at once, unless a worker has begun the append. Call it on the event loop. */
    void drop() {
        if (claim()) {
            dropped = true;
            request.release();
            setQueued(false);
            reply.complete(new Reply.Silence());
        }
    }

    boolean isDropped() {
        return dropped;
    }

    /** Called on arrival, so that the checks of queued requests overlap. */
    void startVerification(TransactionVerifier verifier) {
        String transactionalId = request.transactionalId();
        if (transactionalId != null) {
            verification = verifier.verify(
                    call,
                    transactionalId,
                    partitions.stream()
                            .filter(partition -> partition.isTransactional(call, request))
                            .toList());
        }
    }

    /** Null once there is no coordinator to wait for. */
    @Nullable
    CompletableFuture<?> unfinishedCheck() {
        return verification == null || verification.isDone() ? null : verification;
    }

    boolean isQuick(InflationBudget budget) {
        for (PartitionProduce partition : partitions) {
            if (!partition.isQuick(context.replicas(), budget)) {
                return false;
            }
        }
        return true;
    }

    void onQueuedForDisk() {
        partitions.forEach(partition -> partition.onQueued(context.replicas()));
    }

    boolean waitsForDisk() {
        return partitions.stream().anyMatch(partition -> partition.waitsForDisk(context.replicas()));
    }

    /** Appends every batch and frees the request's bytes. It never throws: a fault fails the reply. */
    void append(RetriableRefusals refusals) {
        try {
            int roomForFaults = MAX_FAULTS;
            for (PartitionProduce partition : partitions) {
                partition.append(call, request, context.replicas(), refusals, observer);
                partition.count(context.traffic());
                roomForFaults = partition.limitFaults(roomForFaults);
            }
            if (expectsAnswer()) {
                answerWhenDecided();
            } else {
                reply.complete(replyWithoutAnswer());
            }
        } catch (RuntimeException | OutOfMemoryError fault) {
            reply.completeExceptionally(fault);
        } finally {
            request.release();
        }
    }

    private Reply replyWithoutAnswer() {
        for (PartitionProduce partition : partitions) {
            Optional<String> refusal = partition.describeRefusal();
            if (refusal.isPresent()) {
                return new Reply.HangUp("a write with acks=0 got " + refusal.get());
            }
        }
        return new Reply.Silence();
    }

    private void answerWhenDecided() {
        for (PartitionProduce partition : partitions) {
            CompletableFuture<ErrorCode> outcome = partition.unfinished();
            if (outcome != null) {
                awaited.incrementAndGet();
                outcome.thenRun(this::oneDecided);
            }
        }
        if (awaited.get() > 1) {
            startTimeout();
        }
        oneDecided();
    }

    private void oneDecided() {
        if (awaited.decrementAndGet() == 0) {
            timeout.cancel();
            if (request.acks() != 1) {
                answer();
            } else if (!awaitFollowersOfImpaired()
                    && context.registrationCheck().isSure()) {
                confirmAsLeader();
                answer();
            } else {
                answerWhenConfirmed();
            }
        }
    }

    /**
     * Another broker may lead by now, and this one would then cut the records from its log. So they are acknowledged
     * once ZooKeeper has ruled that out or the followers have them, whichever comes first.
     */
    private void answerWhenConfirmed() {
        CompletableFuture<?>[] confirmations =
                partitions.stream().map(PartitionProduce::confirmByFollowers).toArray(CompletableFuture<?>[]::new);
        CompletableFuture.allOf(partitions.stream().map(PartitionProduce::hold).toArray(CompletableFuture<?>[]::new))
                .thenRun(this::confirmWhenSure);
        startTimeout();
        CompletableFuture.allOf(confirmations).thenRun(this::answer);
        reply.thenRun(() -> {
            timeout.cancel();

            partitions.forEach(PartitionProduce::stopWaiting);
        });
    }

    private void confirmWhenSure() {
        CompletableFuture<Void> sure = context.registrationCheck().whenSure();
        sure.thenRun(this::confirmAsLeader);
        reply.thenRun(() -> sure.cancel(false));
    }

    private boolean awaitFollowersOfImpaired() {
        boolean any = false;
        for (PartitionProduce partition : partitions) {
            any |= partition.awaitFollowersIfImpaired() || !partition.hold().isDone();
        }
        return any;
    }

    private void confirmAsLeader() {
        for (PartitionProduce partition : partitions) {
            partition.confirmAsLeader();
        }
    }

    private void startTimeout() {
        int millis = request.acks() == 1 ? Math.max(request.timeoutMs(), MIN_LEADER_ACK_MILLIS) : request.timeoutMs();
        timeout = context.scheduler().after(millis, this::answer);
    }

    private void answer() {
        if (reply.isDone()) {
            return;
        }
        List<ProduceResponse.Topic> answers = new ArrayList<>(topics.size());
        boolean hinted = false;
        for (TopicProduce topic : topics) {
            List<ProduceResponse.Partition> ofTopic =
                    new ArrayList<>(topic.partitions().size());
            for (PartitionProduce partition : topic.partitions()) {
                ProduceResponse.Partition answer = partition.answer(call.version(), context.replicas());
                hinted |= answer.currentLeader().leaderId() >= 0;
                ofTopic.add(answer);
                if (answer.errorCode() != ErrorCode.NONE && partition.wasAppended()) {
                    context.traffic().of(topic.name()).failed(Api.PRODUCE, answer.errorCode());
                }
            }
            answers.add(new ProduceResponse.Topic(topic.name(), topic.id(), ofTopic));
        }
        reply.complete(new Reply.Answer(new ProduceResponse(answers, 0, hinted ? hintedLeaders(answers) : List.of())));
    }

    private List<ProduceResponse.Node> hintedLeaders(List<ProduceResponse.Topic> answers) {
        Stream<Integer> leaders = answers.stream()
                .flatMap(topic -> topic.partitionResponses().stream())
                .map(answer -> answer.currentLeader().leaderId());
        return context.metadata().snapshot().nodes(leaders, call.peer().advertisedListener()).stream()
                .map(node -> new ProduceResponse.Node(node.id(), node.host(), node.port(), node.rack()))
                .toList();
    }
}
