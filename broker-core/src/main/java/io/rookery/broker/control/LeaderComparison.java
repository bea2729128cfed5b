package io.rookery.broker.control;

import static java.util.concurrent.CompletableFuture.completedFuture;

import io.rookery.api.BrokerContext;
import io.rookery.log.EpochEnd;
import io.rookery.log.Log;
import io.rookery.protocol.Address;
import io.rookery.protocol.ErrorCode;
import io.rookery.protocol.message.OffsetForLeaderEpochRequest;
import io.rookery.protocol.message.OffsetForLeaderEpochResponse;
import io.rookery.protocol.message.RequestChannel;
import io.rookery.runtime.Stages;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.CompletionStage;
import java.util.concurrent.ConcurrentHashMap;

/** Asks the leaders of logs that follow nobody how much of them they have, by leader epoch as a follower would. */
record LeaderComparison(BrokerContext context) {
    private static final int TIMEOUT_MILLIS = 30_000;
    private static final int VERSION = 4;

    /** For each log, the offset below which its leader was given the same records. One that stays in doubt is left out. */
    CompletionStage<Map<Log, Long>> sharedEnds(List<Log> logs) {
        Map<Log, Long> ends = new ConcurrentHashMap<>();
        Map<Address, RequestChannel> channels = new LinkedHashMap<>();
        return Stages.all(logs.stream()
                        .map(log -> leaderOf(log)
                                .map(leader -> ask(channels.computeIfAbsent(leader, this::connect), log, ends))
                                .orElse(completedFuture(null)))
                        .toList())
                .thenApply(done -> {
                    channels.values().forEach(RequestChannel::close);
                    return ends;
                });
    }

    private Optional<Address> leaderOf(Log log) {
        var cluster = context.metadata().snapshot();
        return cluster.topic(log.partition().topic())
                .filter(topic -> topic.id().equals(log.topicId()))
                .flatMap(topic -> cluster.partition(log.partition()))
                .flatMap(state ->
                        cluster.node(state.term().leader(), context.settings().interBrokerListener()))
                .map(node -> new Address(node.host(), node.port()));
    }

    private RequestChannel connect(Address leader) {
        return context.otherBrokers().connect(leader, "broker-" + context.brokerId() + "-comparison", TIMEOUT_MILLIS);
    }

    private CompletionStage<Void> ask(RequestChannel leader, Log log, Map<Log, Long> ends) {
        var partition =
                new OffsetForLeaderEpochRequest.Partition(log.partition().partition(), -1, log.latestEpoch());
        var topic = new OffsetForLeaderEpochRequest.Topic(log.partition().topic(), List.of(partition));
        return leader.send(new OffsetForLeaderEpochRequest(context.brokerId(), List.of(topic)), VERSION)
                .thenAccept(answer -> note(answer.topics().get(0).partitions().get(0), log, ends))
                .exceptionally(unanswered -> null);
    }

    // If this log lacks the epoch that the leader names, the two may have parted anywhere before it.
    private static void note(OffsetForLeaderEpochResponse.Partition leaders, Log log, Map<Log, Long> ends) {
        EpochEnd own = log.endOfEpoch(leaders.leaderEpoch());
        if (leaders.errorCode() == ErrorCode.NONE && leaders.endOffset() >= 0 && own.epoch() == leaders.leaderEpoch()) {
            ends.put(log, Math.min(own.endOffset(), leaders.endOffset()));
        }
    }
}
