package io.rookery.coordinator.verification;

import io.rookery.api.coordinator.CoordinatorTopic;
import io.rookery.api.coordinator.TransactionChecks;
import io.rookery.api.coordinator.TransactionChecks.Question;
import io.rookery.api.metadata.ClusterSnapshot;
import io.rookery.api.metadata.InternalTopics;
import io.rookery.api.metadata.MetadataCache;
import io.rookery.protocol.Address;
import io.rookery.protocol.ApiError;
import io.rookery.protocol.LeaderAndEpoch;
import io.rookery.protocol.TopicPartition;
import io.rookery.protocol.message.AddPartitionsToTxnRequest;
import io.rookery.protocol.message.AddPartitionsToTxnResponse;
import io.rookery.protocol.message.RequestChannel;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionStage;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Function;

/** Takes each question to the broker that leads its transactional id's partition, which may be this one. */
public final class CoordinatorChecks implements TransactionChecks {
    private final int brokerId;
    private final String listener;
    private final MetadataCache metadata;
    private final Function<Address, RequestChannel> connect;
    private final Function<AddPartitionsToTxnRequest, CompletionStage<AddPartitionsToTxnResponse>> local;
    private final Map<Integer, VerificationSender> senders = new ConcurrentHashMap<>();

    /**
     * Other brokers are reached on the listener of this name.
     *
     * @param local answers for the transactional ids that this broker coordinates
     */
    public CoordinatorChecks(
            int brokerId,
            String listener,
            MetadataCache metadata,
            Function<Address, RequestChannel> connect,
            Function<AddPartitionsToTxnRequest, CompletionStage<AddPartitionsToTxnResponse>> local) {
        this.brokerId = brokerId;
        this.listener = listener;
        this.metadata = metadata;
        this.connect = connect;
        this.local = local;
        metadata.onChange((before, after) -> closeStaleSenders(after));
    }

    @Override
    public CompletionStage<Map<TopicPartition, ApiError>> ask(Question question) {
        var verification = new PendingVerification(question, new CompletableFuture<>());
        List<PendingVerification> alone = List.of(verification);
        int coordinator = coordinatorOf(question.transactionalId(), metadata.snapshot());
        if (coordinator == brokerId) {
            local.apply(PendingVerification.request(alone))
                    .whenComplete((response, failure) -> PendingVerification.settle(alone, response));
        } else {
            senderTo(coordinator)
                    .ifPresentOrElse(sender -> sender.ask(verification), () -> PendingVerification.settle(alone, null));
        }
        return verification.answer();
    }

    private static int coordinatorOf(String transactionalId, ClusterSnapshot cluster) {
        return cluster.topic(InternalTopics.TRANSACTIONS)
                .map(topic -> topic.partitions()
                        .get(CoordinatorTopic.partitionOf(
                                transactionalId, topic.partitions().size())))
                .map(partition -> partition.term().leader())
                .orElse(LeaderAndEpoch.NO_LEADER);
    }

    private Optional<VerificationSender> senderTo(int broker) {
        return addressOf(broker, metadata.snapshot())
                .map(address -> senders.computeIfAbsent(broker, id -> new VerificationSender(address, connect)));
    }

    // Closing fails what waits for a broker that has gone, which may be frozen and never answer.
    private void closeStaleSenders(ClusterSnapshot cluster) {
        senders.forEach((broker, sender) -> {
            if (!addressOf(broker, cluster).equals(Optional.of(sender.address())) && senders.remove(broker, sender)) {
                sender.close();
            }
        });
    }

    private Optional<Address> addressOf(int broker, ClusterSnapshot cluster) {
        return cluster.node(broker, listener).map(node -> new Address(node.host(), node.port()));
    }
}
