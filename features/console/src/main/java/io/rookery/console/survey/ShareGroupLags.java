package io.rookery.console.survey;

import static java.util.concurrent.CompletableFuture.completedFuture;

import io.rookery.protocol.ErrorCode;
import io.rookery.protocol.TopicPartition;
import io.rookery.protocol.message.DescribeShareGroupOffsetsRequest;
import io.rookery.protocol.message.DescribeShareGroupOffsetsResponse;
import io.rookery.protocol.message.ListGroupsResponse;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.CompletionStage;

/** Asks a coordinator for the lag of its share groups. */
final class ShareGroupLags {
    private static final int VERSION = 1;

    private ShareGroupLags() {}

    static boolean isShareGroup(ListGroupsResponse.Group group) {
        return group.protocolType().equals("share");
    }

    /** By group, without the withheld ones and those for which there is no answer. */
    static CompletionStage<Map<String, Map<TopicPartition, Optional<Long>>>> of(
            int coordinator, ListGroupsResponse list, Set<String> withheld, ClusterQueries queries) {
        List<DescribeShareGroupOffsetsRequest.Group> groups = list.groups().stream()
                .filter(group -> isShareGroup(group) && !withheld.contains(group.groupId()))
                .map(group -> new DescribeShareGroupOffsetsRequest.Group(group.groupId(), null))
                .toList();
        return groups.isEmpty()
                ? completedFuture(Map.of())
                : queries.ask(coordinator, new DescribeShareGroupOffsetsRequest(groups), VERSION)
                        .thenApply(answer -> answer.map(ShareGroupLags::read).orElse(Map.of()));
    }

    private static Map<String, Map<TopicPartition, Optional<Long>>> read(DescribeShareGroupOffsetsResponse response) {
        Map<String, Map<TopicPartition, Optional<Long>>> groups = new HashMap<>();
        response.groups().stream()
                .filter(group -> group.errorCode() == ErrorCode.NONE)
                .forEach(group -> {
                    Map<TopicPartition, Optional<Long>> lags = new LinkedHashMap<>();
                    group.topics()
                            .forEach(topic -> topic.partitions()
                                    .forEach(partition -> lags.put(
                                            new TopicPartition(topic.topicName(), partition.partitionIndex()),
                                            Optional.of(partition.lag()).filter(lag -> lag >= 0))));
                    groups.put(group.groupId(), lags);
                });
        return groups;
    }
}
