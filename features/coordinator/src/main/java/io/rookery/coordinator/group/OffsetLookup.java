package io.rookery.coordinator.group;

import static java.util.Objects.requireNonNull;

import io.rookery.coordinator.format.CommittedOffset;
import io.rookery.coordinator.format.RecordKey;
import io.rookery.coordinator.format.RecordValue;
import io.rookery.coordinator.store.OffsetTable;
import io.rookery.protocol.ErrorCode;
import io.rookery.protocol.Uuid;
import io.rookery.protocol.message.OffsetFetchRequest;
import io.rookery.protocol.message.OffsetFetchResponse;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;

/** Answers OffsetFetch. A request of any version is seen as the batched kind, one group at a time. */
record OffsetLookup(OffsetFetchRequest.Group asked, boolean requireStable, int version) {
    private static final int FIRST_WITH_GROUP_ERROR = 2;
    private static final int FIRST_BATCHED = 8;
    private static final CommittedOffset NEVER_COMMITTED =
            new CommittedOffset(-1, -1, "", RecordValue.NO_TIME, RecordValue.NO_TIME);

    static List<OffsetLookup> of(OffsetFetchRequest request, int version) {
        List<OffsetFetchRequest.Group> groups = version >= FIRST_BATCHED
                ? request.groups()
                : List.of(new OffsetFetchRequest.Group(request.groupId(), null, -1, request.topics()));
        // A group that is named again and again would multiply all of its offsets.
        Set<String> askedInFull = new HashSet<>();
        return groups.stream()
                .filter(group -> group.topics() != null || askedInFull.add(group.groupId()))
                .map(group -> new OffsetLookup(group, request.requireStable(), version))
                .toList();
    }

    static OffsetFetchResponse response(List<OffsetFetchResponse.Group> groups, int version) {
        return version >= FIRST_BATCHED
                ? OffsetFetchResponse.builder().groups(groups).build()
                : OffsetFetchResponse.builder()
                        .topics(groups.get(0).topics())
                        .errorCode(groups.get(0).errorCode())
                        .build();
    }

    OffsetFetchResponse.Group answer(GroupShard groups) {
        Optional<Group> group = groups.find(asked.groupId());
        ErrorCode refusal = group.map(known -> known.members().admitFetch(asked.memberId(), asked.memberEpoch()))
                .orElse(ErrorCode.NONE);
        if (refusal != ErrorCode.NONE) {
            return refused(refusal);
        }
        OffsetTable offsets = group.map(known -> known.offsets).orElseGet(OffsetTable::new);
        List<OffsetFetchResponse.Topic> topics = asked.topics() == null ? all(offsets) : those(offsets, ErrorCode.NONE);
        return new OffsetFetchResponse.Group(
                asked.groupId(),
                requireStable
                        ? topics.stream()
                                .map(topic -> onlyStable(topic, groups.transactions))
                                .toList()
                        : topics,
                ErrorCode.NONE);
    }

    /** Whoever started from the old offset would do again what the open transaction may yet commit. */
    private OffsetFetchResponse.Topic onlyStable(OffsetFetchResponse.Topic topic, TransactionalCommits transactions) {
        return new OffsetFetchResponse.Topic(
                topic.name(),
                Uuid.ZERO,
                topic.partitions().stream()
                        .map(each -> transactions.mayChange(
                                        new RecordKey.Offset(asked.groupId(), topic.name(), each.partitionIndex()))
                                ? partition(each.partitionIndex(), NEVER_COMMITTED, ErrorCode.UNSTABLE_OFFSET_COMMIT)
                                : each)
                        .toList());
    }

    OffsetFetchResponse.Group refused(ErrorCode error) {
        return new OffsetFetchResponse.Group(
                asked.groupId(),
                version >= FIRST_WITH_GROUP_ERROR ? List.of() : those(new OffsetTable(), error),
                error);
    }

    private List<OffsetFetchResponse.Topic> those(OffsetTable offsets, ErrorCode error) {
        return requireNonNull(asked.topics()).stream()
                .map(topic -> new OffsetFetchResponse.Topic(
                        topic.name(),
                        Uuid.ZERO,
                        topic.partitionIndexes().stream()
                                .map(index -> partition(
                                        index, offsets.get(topic.name(), index).orElse(NEVER_COMMITTED), error))
                                .toList()))
                .toList();
    }

    private static List<OffsetFetchResponse.Topic> all(OffsetTable offsets) {
        Map<String, OffsetFetchResponse.Topic> topics = new LinkedHashMap<>();
        offsets.forEach((topic, index, offset) -> topics.computeIfAbsent(
                        topic, name -> new OffsetFetchResponse.Topic(name, Uuid.ZERO, new ArrayList<>()))
                .partitions()
                .add(partition(index, offset, ErrorCode.NONE)));
        return List.copyOf(topics.values());
    }

    private static OffsetFetchResponse.Partition partition(int index, CommittedOffset offset, ErrorCode error) {
        return new OffsetFetchResponse.Partition(
                index, offset.offset(), offset.leaderEpoch(), offset.metadata(), error);
    }
}
