package io.rookery.console.survey;

import static java.util.concurrent.CompletableFuture.completedFuture;

import io.rookery.protocol.ErrorCode;
import io.rookery.protocol.TopicPartition;
import io.rookery.protocol.message.ListGroupsRequest;
import io.rookery.protocol.message.ListGroupsResponse;
import io.rookery.protocol.message.OffsetFetchRequest;
import io.rookery.protocol.message.OffsetFetchResponse;
import io.rookery.runtime.Stages;
import java.util.Collection;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.concurrent.CompletionStage;
import java.util.stream.Collectors;

/**
 * The groups of some coordinators.
 *
 * @param silent the coordinators whose groups may be missing
 */
public record GroupListing(List<GroupOffsets> groups, List<Integer> silent) {
    private static final int LIST_VERSION = 4;
    private static final int FETCH_VERSION = 8;

    public static CompletionStage<GroupListing> of(Collection<Integer> coordinators, ClusterQueries queries) {
        return of(coordinators, queries, new HashSet<>());
    }

    /** The withheld groups are listed without their offsets. Those whose offsets are refused are added to them. */
    public static CompletionStage<GroupListing> of(
            Collection<Integer> coordinators, ClusterQueries queries, Set<String> withheld) {
        return Stages.all(coordinators.stream()
                        .map(coordinator -> of(coordinator, queries, withheld))
                        .toList())
                .thenApply(GroupListing::merge);
    }

    public Set<TopicPartition> partitions() {
        return groups.stream()
                .flatMap(group -> group.committed().keySet().stream())
                .collect(Collectors.toCollection(LinkedHashSet::new));
    }

    private static CompletionStage<GroupListing> of(int coordinator, ClusterQueries queries, Set<String> withheld) {
        var silence = new GroupListing(List.of(), List.of(coordinator));
        return queries.ask(coordinator, ListGroupsRequest.DEFAULT, LIST_VERSION)
                .thenCompose(listed -> listed.map(list -> queries.ask(
                                        coordinator, offsetsOf(list, withheld), FETCH_VERSION)
                                .thenCombine(
                                        ShareGroupLags.of(coordinator, list, withheld, queries),
                                        (fetched, lags) -> fetched.map(
                                                        offsets -> read(coordinator, list, offsets, lags, withheld))
                                                .orElse(silence)))
                        .orElse(completedFuture(silence)));
    }

    private static OffsetFetchRequest offsetsOf(ListGroupsResponse list, Set<String> withheld) {
        return OffsetFetchRequest.builder()
                .groups(list.groups().stream()
                        .filter(group -> !withheld.contains(group.groupId()))
                        .map(group -> OffsetFetchRequest.Group.builder()
                                .groupId(group.groupId())
                                .topics(null)
                                .build())
                        .toList())
                .build();
    }

    private static GroupListing read(
            int coordinator,
            ListGroupsResponse list,
            OffsetFetchResponse offsets,
            Map<String, Map<TopicPartition, Optional<Long>>> shareLags,
            Set<String> withheld) {
        Map<String, Map<TopicPartition, Long>> committed = new HashMap<>();
        for (OffsetFetchResponse.Group group : offsets.groups()) {
            if (group.errorCode() == ErrorCode.NONE) {
                committed.put(group.groupId(), committed(group));
            } else if (group.errorCode() == ErrorCode.GROUP_AUTHORIZATION_FAILED) {
                withheld.add(group.groupId());
            }
        }
        List<GroupOffsets> groups = list.groups().stream()
                .filter(group -> committed.containsKey(group.groupId()) || withheld.contains(group.groupId()))
                .map(group -> new GroupOffsets(
                        group.groupId(),
                        group.groupState(),
                        ShareGroupLags.isShareGroup(group),
                        coordinator,
                        committed.getOrDefault(group.groupId(), Map.of()),
                        shareLags.getOrDefault(group.groupId(), Map.of())))
                .toList();
        boolean whole = list.errorCode() == ErrorCode.NONE
                && groups.size() == list.groups().size()
                && groups.stream()
                        .allMatch(group ->
                                !group.share() || shareLags.containsKey(group.id()) || withheld.contains(group.id()));
        return new GroupListing(groups, whole ? List.of() : List.of(coordinator));
    }

    private static Map<TopicPartition, Long> committed(OffsetFetchResponse.Group group) {
        Map<TopicPartition, Long> committed = new LinkedHashMap<>();
        for (var topic : group.topics()) {
            for (var partition : topic.partitions()) {
                if (partition.errorCode() == ErrorCode.NONE && partition.committedOffset() >= 0) {
                    committed.put(
                            new TopicPartition(topic.name(), partition.partitionIndex()), partition.committedOffset());
                }
            }
        }
        return committed;
    }

    // A group whose coordinator is changing can be listed by both.
    private static GroupListing merge(List<GroupListing> parts) {
        Map<String, GroupOffsets> groups = new TreeMap<>();
        parts.forEach(part -> part.groups().forEach(group -> groups.put(group.id(), group)));
        return new GroupListing(
                List.copyOf(groups.values()),
                parts.stream().flatMap(part -> part.silent().stream()).toList());
    }
}
