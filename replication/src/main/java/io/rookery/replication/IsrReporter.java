package io.rookery.replication;

import io.rookery.protocol.ErrorCode;
import io.rookery.protocol.Grouping;
import io.rookery.protocol.Uuid;
import io.rookery.protocol.message.AlterPartitionRequest;
import io.rookery.protocol.message.AlterPartitionResponse;
import io.rookery.replication.replica.IsrProposal;
import io.rookery.replication.replica.Replica;
import io.rookery.runtime.Scheduler;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Executor;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Takes the leaders' ISR proposals to the controller, many in a request and one request at a time. */
final class IsrReporter {
    private static final Logger LOG = LoggerFactory.getLogger(IsrReporter.class);
    private static final int VERSION = 3;
    private static final int VERSION_WITH_NAMES = 1;
    private static final long RETRY_MILLIS = 100;
    private static final long RETRY_PARTITION_MILLIS = 1000;

    private record PartitionKey(String topic, Uuid topicId, int partition) {}

    private final int brokerId;
    private final BrokerConnections connections;
    private final Scheduler scheduler;
    private final Executor lane;
    private final List<IsrProposal> unsent = new ArrayList<>();
    private boolean busy;

    IsrReporter(int brokerId, BrokerConnections connections, Executor lane, Scheduler scheduler) {
        this.brokerId = brokerId;
        this.connections = connections;
        this.scheduler = scheduler;
        this.lane = lane;
    }

    void submit(IsrProposal proposal) {
        lane.execute(() -> {
            unsent.add(proposal);
            if (!busy) {
                busy = true;
                lane.execute(this::send);
            }
        });
    }

    private void send() {
        List<IsrProposal> proposals = unsent.stream()
                .filter(proposal -> proposal.replica().awaitsAnswerTo(proposal))
                .toList();
        unsent.clear();
        busy = !proposals.isEmpty();
        if (!busy) {
            return;
        }
        boolean byId = proposals.stream()
                .noneMatch(proposal -> proposal.replica().log().topicId().isZero());
        connections
                .askController(request(proposals), byId ? VERSION : VERSION_WITH_NAMES)
                .whenCompleteAsync(
                        (response, failure) -> {
                            if (failure == null && response.errorCode() == ErrorCode.NONE) {
                                apply(proposals, response, byId);
                                send();
                            } else {
                                unsent.addAll(proposals);
                                scheduler.after(RETRY_MILLIS, () -> lane.execute(this::send));
                            }
                        },
                        lane);
    }

    private AlterPartitionRequest request(List<IsrProposal> proposals) {
        long brokerEpoch = connections.brokerEpoch();
        List<AlterPartitionRequest.Topic> topics = Grouping.byTopic(
                proposals,
                proposal -> proposal.replica().id().topic(),
                (name, ofTopic) -> new AlterPartitionRequest.Topic(
                        name,
                        ofTopic.get(0).replica().log().topicId(),
                        ofTopic.stream()
                                .map(proposal -> partition(proposal, brokerEpoch))
                                .toList()));
        return AlterPartitionRequest.builder()
                .brokerId(brokerId)
                .brokerEpoch(brokerEpoch)
                .topics(topics)
                .build();
    }

    private AlterPartitionRequest.Partition partition(IsrProposal proposal, long brokerEpoch) {
        return AlterPartitionRequest.Partition.builder()
                .partitionIndex(proposal.replica().id().partition())
                .leaderEpoch(proposal.leaderEpoch())
                .partitionEpoch(proposal.partitionEpoch())
                .newIsr(proposal.isr())
                .newIsrWithEpochs(proposal.members().stream()
                        .map(member -> new AlterPartitionRequest.Member(
                                member.brokerId(), member.brokerId() == brokerId ? brokerEpoch : member.brokerEpoch()))
                        .toList())
                .build();
    }

    private void apply(List<IsrProposal> proposals, AlterPartitionResponse response, boolean byId) {
        Map<PartitionKey, AlterPartitionResponse.Partition> answers = new HashMap<>();
        for (var topic : response.topics()) {
            topic.partitions()
                    .forEach(answer -> answers.put(
                            new PartitionKey(topic.topicName(), topic.topicId(), answer.partitionIndex()), answer));
        }
        List<IsrProposal> stored = new ArrayList<>();
        for (IsrProposal proposal : proposals) {
            Replica replica = proposal.replica();
            var answer = answers.get(new PartitionKey(
                    byId ? "" : replica.id().topic(),
                    byId ? replica.log().topicId() : Uuid.ZERO,
                    replica.id().partition()));
            if (answer != null
                    && answer.errorCode() == ErrorCode.NONE
                    && answer.partitionEpoch() > proposal.partitionEpoch()) {
                replica.adoptIsr(answer.leaderEpoch(), answer.partitionEpoch(), answer.isr());
                stored.add(proposal);
            } else if (answer != null && provesNothingWasStored(answer.errorCode())) {
                replica.proposalRefused(proposal);
            } else {
                // The outcome is unknown, so the leader waits for both sets until an answer or a new term settles it.
                scheduler.after(RETRY_PARTITION_MILLIS, () -> submit(proposal));
            }
        }
        if (!stored.isEmpty()) {
            IsrProposal first = stored.get(0);
            LOG.info(
                    "The ISR of {} is now {}{}",
                    first.replica().id(),
                    first.isr(),
                    stored.size() == 1 ? "" : ", and that of " + (stored.size() - 1) + " more partitions changed");
        }
    }

    private static boolean provesNothingWasStored(ErrorCode error) {
        return error == ErrorCode.INELIGIBLE_REPLICA || error == ErrorCode.OPERATION_NOT_ATTEMPTED;
    }
}
