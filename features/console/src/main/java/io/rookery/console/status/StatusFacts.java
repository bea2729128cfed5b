package io.rookery.console.status;

import io.rookery.api.metadata.ClusterSnapshot;
import io.rookery.api.metadata.InternalTopics;
import io.rookery.api.metadata.Node;
import io.rookery.api.metadata.PartitionMetadata;
import io.rookery.api.metadata.TopicState;
import io.rookery.console.status.StatusReport.Condition;
import io.rookery.console.survey.GroupListing;
import io.rookery.console.survey.GroupOffsets;
import io.rookery.console.survey.LogDirectorySurvey;
import io.rookery.console.survey.OffsetRange;
import io.rookery.console.survey.RunningReassignment;
import io.rookery.protocol.Address;
import io.rookery.protocol.MinimumIsr;
import io.rookery.protocol.TopicPartition;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;

/** All that was learned for one report, and the rules that turn it into the page's rows. */
record StatusFacts(
        SurveyScope scope,
        GroupListing listing,
        Map<TopicPartition, OffsetRange> ranges,
        Optional<List<RunningReassignment>> moves,
        LogDirectorySurvey directories,
        Map<String, MinimumIsr> minimumIsrs) {

    /** The maps say for how long brokers have been gone, and where their pages are. */
    StatusReport report(
            StatusReport.Source source, String listener, Map<Integer, Long> goneFor, Map<Integer, String> pages) {
        Map<TopicPartition, Integer> arriving = new HashMap<>();
        moves.orElse(List.of())
                .forEach(move -> arriving.put(
                        new TopicPartition(move.topic(), move.partition()),
                        move.adding().size()));
        return new StatusReport(
                source,
                cluster().liveControllerId(),
                brokers(listener, goneFor, pages),
                cluster().topics().values().stream()
                        .map(topic -> topic(topic, arriving))
                        .toList(),
                listing.groups().stream().map(this::group).toList(),
                listing.silent(),
                directories.strays(),
                directories.fullDisks(),
                moves.orElse(null),
                offlineCoordinators(),
                scope.describesCluster());
    }

    private ClusterSnapshot cluster() {
        return scope.cluster();
    }

    // From all topics, since a list of groups must not pass for complete to anybody.
    private int offlineCoordinators() {
        return (int) scope.queries().metadata().snapshot().topic(InternalTopics.OFFSETS).stream()
                .flatMap(topic -> topic.partitions().values().stream())
                .filter(state -> !cluster().brokers().containsKey(state.term().leader()))
                .count();
    }

    private List<StatusReport.Broker> brokers(String listener, Map<Integer, Long> goneFor, Map<Integer, String> pages) {
        Map<Integer, Integer> leaders = new HashMap<>();
        Map<Integer, Integer> replicas = new TreeMap<>();
        cluster().brokers().keySet().forEach(id -> replicas.put(id, 0));
        goneFor.keySet().forEach(id -> replicas.put(id, 0));
        for (TopicState topic : cluster().topics().values()) {
            for (PartitionMetadata state : topic.partitions().values()) {
                leaders.merge(state.term().leader(), 1, Integer::sum);
                state.replicas().forEach(id -> replicas.merge(id, 1, Integer::sum));
            }
        }
        List<StatusReport.Broker> brokers = new ArrayList<>();
        replicas.forEach((id, held) -> {
            Optional<Node> node = cluster().node(id, listener);
            brokers.add(new StatusReport.Broker(
                    id,
                    node.filter(live -> scope.describesCluster())
                            .map(live -> new Address(live.host(), live.port()).toString())
                            .orElse(null),
                    node.map(Node::rack).orElse(null),
                    leaders.getOrDefault(id, 0),
                    held,
                    node.isPresent(),
                    goneFor.get(id),
                    pages.get(id)));
        });
        return brokers;
    }

    private StatusReport.Topic topic(TopicState topic, Map<TopicPartition, Integer> arriving) {
        List<StatusReport.Partition> partitions = new ArrayList<>();
        List<OffsetRange> known = new ArrayList<>();
        topic.partitions().forEach((index, state) -> {
            var id = new TopicPartition(topic.name(), index);
            Optional<OffsetRange> range = Optional.ofNullable(ranges.get(id));
            range.ifPresent(known::add);
            Condition condition = condition(
                    state, minimumIsrs.getOrDefault(topic.name(), MinimumIsr.of(1)), arriving.getOrDefault(id, 0));
            partitions.add(new StatusReport.Partition(
                    index,
                    state.term().leader(),
                    state.replicas(),
                    state.isr(),
                    condition,
                    range.map(OffsetRange::start).orElse(null),
                    range.map(OffsetRange::end).orElse(null)));
        });
        long end = known.stream().mapToLong(OffsetRange::end).sum();
        return new StatusReport.Topic(
                topic.name(),
                known.size() == partitions.size() ? Long.valueOf(end) : null,
                partitions,
                InternalTopics.contains(topic.name()));
    }

    private Condition condition(PartitionMetadata state, MinimumIsr minimumIsr, int arriving) {
        if (!cluster().brokers().containsKey(state.term().leader())) {
            return Condition.OFFLINE;
        }
        int settled = state.replicas().size() - arriving;
        if (state.isr().size() < minimumIsr.forReplicas(settled)) {
            return Condition.BELOW_MINIMUM;
        }
        return state.isr().size() < settled ? Condition.UNDER_REPLICATED : Condition.WELL;
    }

    private StatusReport.Group group(GroupOffsets group) {
        Map<String, StatusReport.Lag> topics = new TreeMap<>();
        group.lags(ranges).forEach((id, lag) -> {
            topics.merge(
                    id.topic(),
                    new StatusReport.Lag(id.topic(), lag.orElse(0L), lag.isPresent() ? 0 : 1),
                    (sum, next) -> new StatusReport.Lag(
                            id.topic(),
                            sum.records() + next.records(),
                            sum.unknownPartitions() + next.unknownPartitions()));
        });
        return new StatusReport.Group(
                group.id(),
                group.state(),
                group.share(),
                group.coordinator(),
                List.copyOf(topics.values()),
                scope.withheldGroups().contains(group.id()));
    }
}
