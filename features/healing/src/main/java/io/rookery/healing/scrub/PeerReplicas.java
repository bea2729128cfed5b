package io.rookery.healing.scrub;

import static java.util.concurrent.CompletableFuture.completedFuture;

import io.netty.buffer.ByteBuf;
import io.netty.buffer.Unpooled;
import io.rookery.api.BrokerContext;
import io.rookery.api.metadata.Node;
import io.rookery.api.metadata.PartitionMetadata;
import io.rookery.log.Log;
import io.rookery.protocol.Address;
import io.rookery.protocol.ApiException;
import io.rookery.protocol.ErrorCode;
import io.rookery.protocol.Records;
import io.rookery.protocol.message.Api;
import io.rookery.protocol.message.ApiVersionsRequest;
import io.rookery.protocol.message.FetchIntactRequest;
import io.rookery.protocol.message.FetchIntactResponse;
import io.rookery.protocol.message.RequestChannel;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.concurrent.CompletionStage;
import java.util.concurrent.Executor;

/** The other replicas of a partition, for one attempt at a repair. One that fails to answer is not asked again. Its lane owns it. */
final class PeerReplicas implements AutoCloseable {
    static final String IS_DAMAGED = "must first mend damage of its own";

    private static final int API_VERSIONS_VERSION = 3;

    private final BrokerContext context;
    private final Log log;
    private final Executor lane;
    private final int timeoutMillis;
    private final List<Integer> brokers;
    private final Map<Integer, RequestChannel> channels = new HashMap<>();
    private final Map<Integer, String> silent = new TreeMap<>();
    private boolean lostCleanedRead;

    PeerReplicas(BrokerContext context, Log log, Executor lane, int timeoutMillis) {
        this.context = context;
        this.log = log;
        this.lane = lane;
        this.timeoutMillis = timeoutMillis;
        PartitionMetadata partition = context.metadata()
                .snapshot()
                .partition(log.partition())
                .orElseThrow(() -> new ApiException(
                        ErrorCode.UNKNOWN_TOPIC_OR_PARTITION, "The other replicas are not known yet."));
        brokers = partition.replicas().stream()
                .filter(id -> id != context.brokerId())
                .sorted(Comparator.comparing((Integer id) -> !partition.isr().contains(id))
                        .thenComparing(id -> id != partition.term().leader()))
                .toList();
    }

    /** The leader first, then those that are in sync. */
    List<Integer> brokers() {
        return brokers;
    }

    /** A sentence for each that could not say whether it has a copy. */
    List<String> silences() {
        return silent.entrySet().stream()
                .map(each -> "Broker " + each.getKey() + " " + each.getValue() + ".")
                .toList();
    }

    /** Whether a read that makes a replica search its log went unanswered, perhaps for lack of time. */
    boolean hasLostCleanedRead() {
        return lostCleanedRead;
    }

    /** Completes on the lane. Empty without an answer; otherwise the records are on the heap, and need no release. */
    CompletionStage<Optional<FetchIntactResponse>> fetch(int broker, long from, long to, long cleanBelow) {
        var request = new FetchIntactRequest(
                log.partition().topic(), log.partition().partition(), log.topicId(), from, to, cleanBelow);
        return connect(broker)
                .thenCompose(channel -> channel.isEmpty()
                        ? completedFuture(Optional.empty())
                        : channel.get()
                                .send(request, 0)
                                .thenApply(PeerReplicas::onHeap)
                                .handleAsync(
                                        (response, failure) -> {
                                            lostCleanedRead |= failure != null && cleanBelow >= 0;
                                            if (failure != null || response.errorCode() != ErrorCode.NONE) {
                                                giveUpOn(
                                                        broker,
                                                        failure != null
                                                                ? "does not answer"
                                                                : explain(response.errorCode()));
                                                return Optional.empty();
                                            }
                                            return Optional.of(response);
                                        },
                                        lane));
    }

    /** The reason follows "Broker 2". */
    void giveUpOn(int broker, String reason) {
        silent.put(broker, reason);
    }

    @Override
    public void close() {
        channels.values().forEach(RequestChannel::close);
    }

    private CompletionStage<Optional<RequestChannel>> connect(int broker) {
        Optional<Node> node =
                context.metadata().snapshot().node(broker, context.settings().interBrokerListener());
        if (node.isEmpty()) {
            giveUpOn(broker, "is not running");
        }
        if (silent.containsKey(broker) || channels.containsKey(broker)) {
            return completedFuture(Optional.ofNullable(silent.containsKey(broker) ? null : channels.get(broker)));
        }
        RequestChannel channel = context.otherBrokers()
                .connect(
                        new Address(
                                node.orElseThrow().host(), node.orElseThrow().port()),
                        "broker-" + context.brokerId() + "-repair",
                        timeoutMillis);
        channels.put(broker, channel);
        // A broker hangs up on an API that it does not know, and logs an error.
        return channel.send(new ApiVersionsRequest("rookery", "0", null, -1, true), API_VERSIONS_VERSION)
                .handleAsync(
                        (versions, failure) -> {
                            if (failure != null || !versions.ownApiKeys().contains(Api.FETCH_INTACT.key())) {
                                giveUpOn(
                                        broker,
                                        failure != null
                                                ? "does not answer"
                                                : "runs Kafka or an earlier release, which cannot give a copy");
                                return Optional.empty();
                            }
                            return Optional.of(channel);
                        },
                        lane);
    }

    private static FetchIntactResponse onHeap(FetchIntactResponse response) {
        ByteBuf bytes = Unpooled.buffer(0);
        if (response.records() != null) {
            response.records().copyTo(bytes);
        }
        response.release();
        return response.toBuilder().records(new Records.InBuffer(bytes)).build();
    }

    private static String explain(ErrorCode code) {
        return switch (code) {
            case OFFSET_NOT_AVAILABLE -> "does not yet know the offsets to be committed";
            case NOT_LEADER_OR_FOLLOWER -> "has no log of the partition online";
            case INCONSISTENT_TOPIC_ID -> "has the log of another topic of this name";
            case CORRUPT_MESSAGE -> IS_DAMAGED;
            default -> "answers " + code;
        };
    }
}
