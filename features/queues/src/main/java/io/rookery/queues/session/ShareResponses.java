package io.rookery.queues.session;

import io.rookery.api.metadata.ClusterSnapshot;
import io.rookery.api.metadata.Node;
import io.rookery.api.metrics.TopicTraffic;
import io.rookery.coordinator.format.TopicIdPartition;
import io.rookery.protocol.ApiError;
import io.rookery.protocol.ErrorCode;
import io.rookery.protocol.LeaderAndEpoch;
import io.rookery.protocol.Records;
import io.rookery.protocol.TopicPartition;
import io.rookery.protocol.Uuid;
import io.rookery.protocol.message.Api;
import io.rookery.protocol.message.ShareAcknowledgeResponse;
import io.rookery.protocol.message.ShareFetchResponse;
import io.rookery.queues.leader.AcquiredBatches;
import io.rookery.queues.leader.ShareContext;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;

/** Puts the answer to one request together, with the leaders that it points to, and counts it as its topics' traffic. */
final class ShareResponses {
    private final ShareContext context;
    private final ShareRequest request;
    private final ClusterSnapshot cluster;
    private final List<Integer> leaders = new ArrayList<>(0);

    ShareResponses(ShareContext context, ShareRequest request) {
        this.context = context;
        this.request = request;
        cluster = context.broker().metadata().snapshot();
    }

    ShareFetchResponse toFetch(
            Map<TopicIdPartition, AcquiredBatches> acquired, Map<TopicIdPartition, ApiError> errors, int lockMillis) {
        Set<TopicIdPartition> told = new LinkedHashSet<>(acquired.keySet());
        told.addAll(request.named);
        told.addAll(errors.keySet());
        Map<Uuid, List<ShareFetchResponse.Partition>> byTopic = new LinkedHashMap<>();
        for (TopicIdPartition id : told) {
            ApiError error = errors.getOrDefault(id, ApiError.NONE);
            ApiError outcome = request.outcomes.getOrDefault(id, ApiError.NONE);
            AcquiredBatches batches = acquired.get(id);
            Records records = batches == null ? Records.EMPTY : batches.records();
            if (error.isFailure()) {
                trafficOf(id).failed(Api.SHARE_FETCH, error.code());
            } else if (batches != null) {
                trafficOf(id).add(TopicTraffic.Flow.BYTES_OUT, records.sizeInBytes());
            }
            LeaderAndEpoch leader = leaderAfter(id, error.isFailure() ? error.code() : outcome.code());
            byTopic.computeIfAbsent(id.topicId(), topic -> new ArrayList<>())
                    .add(new ShareFetchResponse.Partition(
                            id.index(),
                            error.code(),
                            error.message(),
                            outcome.code(),
                            outcome.message(),
                            new ShareFetchResponse.Leader(leader.leader(), leader.epoch()),
                            records,
                            batches == null ? List.of() : batches.ranges()));
        }
        List<ShareFetchResponse.Topic> topics = new ArrayList<>(byTopic.size());
        byTopic.forEach((topic, partitions) -> topics.add(new ShareFetchResponse.Topic(topic, partitions)));
        List<ShareFetchResponse.Node> nodes = new ArrayList<>(0);
        nodes().forEach(node ->
                nodes.add(new ShareFetchResponse.Node(node.id(), node.host(), node.port(), node.rack())));
        return new ShareFetchResponse(0, ErrorCode.NONE, null, lockMillis, topics, nodes);
    }

    ShareAcknowledgeResponse toAcknowledge(int lockMillis) {
        Map<Uuid, List<ShareAcknowledgeResponse.Partition>> byTopic = new LinkedHashMap<>();
        for (TopicIdPartition id : new LinkedHashSet<>(request.named)) {
            ApiError outcome = request.outcomes.getOrDefault(id, ApiError.NONE);
            LeaderAndEpoch leader = leaderAfter(id, outcome.code());
            byTopic.computeIfAbsent(id.topicId(), topic -> new ArrayList<>())
                    .add(new ShareAcknowledgeResponse.Partition(
                            id.index(),
                            outcome.code(),
                            outcome.message(),
                            new ShareAcknowledgeResponse.Leader(leader.leader(), leader.epoch())));
        }
        List<ShareAcknowledgeResponse.Topic> topics = new ArrayList<>(byTopic.size());
        byTopic.forEach((topic, partitions) -> topics.add(new ShareAcknowledgeResponse.Topic(topic, partitions)));
        List<ShareAcknowledgeResponse.Node> nodes = new ArrayList<>(0);
        nodes().forEach(node ->
                nodes.add(new ShareAcknowledgeResponse.Node(node.id(), node.host(), node.port(), node.rack())));
        return new ShareAcknowledgeResponse(0, ErrorCode.NONE, null, lockMillis, topics, nodes);
    }

    private LeaderAndEpoch leaderAfter(TopicIdPartition id, ErrorCode error) {
        String topic = error == ErrorCode.NONE ? null : cluster.topicNames().get(id.topicId());
        LeaderAndEpoch leader = topic == null
                ? LeaderAndEpoch.UNKNOWN
                : context.replicas().leaderHint(new TopicPartition(topic, id.index()), error);
        // A deposed leader that still takes itself for the leader knows no better one.
        if (leader.leader() < 0 || leader.leader() == context.broker().brokerId()) {
            return LeaderAndEpoch.UNKNOWN;
        }
        leaders.add(leader.leader());
        return leader;
    }

    private List<Node> nodes() {
        return leaders.isEmpty() ? List.of() : cluster.nodes(leaders.stream(), request.caller.listener());
    }

    private TopicTraffic trafficOf(TopicIdPartition id) {
        return context.broker().counters().traffic().of("", id.topicId());
    }
}
