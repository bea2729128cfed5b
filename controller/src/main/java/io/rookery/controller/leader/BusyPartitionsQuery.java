package io.rookery.controller.leader;

import io.rookery.controller.context.ControllerContext;
import io.rookery.controller.delivery.ControllerChannelManager;
import io.rookery.protocol.TopicPartition;
import io.rookery.protocol.message.ListBusyPartitionsRequest;
import io.rookery.protocol.message.ListBusyPartitionsResponse;
import io.rookery.registry.cluster.LiveBroker;
import io.rookery.registry.cluster.RookeryInfo;
import io.rookery.runtime.Stages;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.concurrent.CompletionStage;

/** Asks the brokers which partitions are being written. The answer only orders a failover's work, so it may be partial. */
record BusyPartitionsQuery(ControllerContext context, ControllerChannelManager channelManager) {
    private static final int VERSION = 0;
    private static final long LONGEST_WAIT_MILLIS = 250;

    /** Those that have a replica on a broker that is gone. */
    CompletionStage<Set<TopicPartition>> ask() {
        List<LiveBroker> brokers = context.cluster().brokers();
        var request = new ListBusyPartitionsRequest(
                brokers.stream().map(LiveBroker::id).toList(), context.config().electionBatchSize());
        // Only the controller's lane touches it.
        Set<TopicPartition> busy = new HashSet<>();
        List<CompletionStage<Void>> answers = brokers.stream()
                .filter(broker -> broker.info()
                        .rookery()
                        .filter(RookeryInfo::servesOwnApis)
                        .isPresent())
                .map(broker -> channelManager.askOnce(broker.id(), request, VERSION, answer -> addAll(answer, busy)))
                .toList();
        return channelManager
                .atMost(LONGEST_WAIT_MILLIS, Stages.all(answers))
                .thenApplyAsync(done -> new HashSet<>(busy), context.events());
    }

    private static void addAll(ListBusyPartitionsResponse answer, Set<TopicPartition> busy) {
        for (ListBusyPartitionsResponse.Topic topic : answer.topics()) {
            topic.partitions().forEach(index -> busy.add(new TopicPartition(topic.name(), index)));
        }
    }
}
