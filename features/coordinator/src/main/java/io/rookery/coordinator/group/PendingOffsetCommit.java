package io.rookery.coordinator.group;

import io.rookery.api.trace.ClientIdentity;
import io.rookery.api.trace.RangeEvent;
import io.rookery.coordinator.GroupClient;
import io.rookery.coordinator.GroupConfig;
import io.rookery.coordinator.TopicMetadata;
import io.rookery.coordinator.TopicsImage;
import io.rookery.coordinator.format.CommittedOffset;
import io.rookery.coordinator.format.GroupRecord;
import io.rookery.coordinator.format.RecordKey;
import io.rookery.coordinator.format.RecordValue;
import io.rookery.coordinator.store.OffsetTable;
import io.rookery.protocol.ErrorCode;
import io.rookery.protocol.Uuid;
import io.rookery.protocol.message.OffsetCommitRequest;
import io.rookery.protocol.message.OffsetCommitResponse;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** One OffsetCommit request on its way through the log. It is the hot path, hence the plain loops. */
record PendingOffsetCommit(OffsetCommitRequest request, TopicsImage topics, GroupConfig.Offsets config) {
    void run(GroupShard groups, GroupClient client, Consumer<OffsetCommitResponse> reply) {
        ErrorCode refusal = admit(groups.find(request.groupId()), client.version());
        if (refusal != ErrorCode.NONE) {
            reply.accept(refused(refusal));
            return;
        }
        List<GroupRecord> records = records(groups.context.clock().wallMillis());
        if (records.isEmpty()) {
            reply.accept(written(ErrorCode.NONE));
            return;
        }
        if (!fits(records, groups)) {
            reply.accept(written(ErrorCode.POLICY_VIOLATION));
            return;
        }
        Group group = groups.findOrCreate(request.groupId());
        RangeEvent cause = causeOf(group, client.identity());
        group.pendingCommits++;
        groups.term.writer().write(records, outcome -> {
            group.pendingCommits--;
            if (outcome != ErrorCode.MESSAGE_TOO_LARGE) {
                apply(records, group, groups, outcome == ErrorCode.NONE, cause, client.identity());
            }
            reply.accept(written(outcome));
        });
    }

    OffsetCommitResponse refused(ErrorCode error) {
        return response(error, false);
    }

    OffsetCommitResponse written(ErrorCode outcome) {
        return response(outcome == ErrorCode.MESSAGE_TOO_LARGE ? ErrorCode.INVALID_COMMIT_OFFSET_SIZE : outcome, true);
    }

    ErrorCode admitToNewGroup() {
        return request.generationIdOrMemberEpoch() < 0 ? ErrorCode.NONE : ErrorCode.ILLEGAL_GENERATION;
    }

    private ErrorCode admit(Optional<Group> group, int version) {
        return group.isEmpty() ? admitToNewGroup() : group.get().admitCommit(request, version);
    }

    List<GroupRecord> records(long nowMillis) {
        long retention = request.retentionTimeMs();
        long expireMillis = retention == RecordValue.NO_TIME
                ? RecordValue.NO_TIME
                : nowMillis + Math.min(retention, Long.MAX_VALUE - nowMillis);
        List<GroupRecord> records = new ArrayList<>();
        for (OffsetCommitRequest.Topic asked : request.topics()) {
            TopicMetadata topic = topicOf(asked);
            for (OffsetCommitRequest.Partition partition : asked.partitions()) {
                if (topic != null && topic.has(partition.partitionIndex()) && !hasOversizedMetadata(partition)) {
                    records.add(new GroupRecord(
                            // The view's string, so that all offsets of a topic share one.
                            new RecordKey.Offset(request.groupId(), topic.name(), partition.partitionIndex()),
                            new CommittedOffset(
                                    partition.committedOffset(),
                                    Math.max(partition.committedLeaderEpoch(), -1),
                                    Objects.requireNonNullElse(partition.committedMetadata(), ""),
                                    partition.commitTimestamp() == RecordValue.NO_TIME
                                            ? nowMillis
                                            : partition.commitTimestamp(),
                                    expireMillis)));
                }
            }
        }
        return records;
    }

    /** A commit that only moves offsets on takes no more memory, and is never refused for the lack of it. */
    boolean fits(List<GroupRecord> records, GroupShard groups) {
        return !groups.context.memory().isHalfFull()
                || groups.hasRoom(request.groupId(), false, growth(records, groups));
    }

    private long growth(List<GroupRecord> records, GroupShard groups) {
        OffsetTable offsets =
                groups.find(request.groupId()).map(group -> group.offsets).orElseGet(OffsetTable::new);
        long growth = 0;
        for (GroupRecord record : records) {
            if (record.key() instanceof RecordKey.Offset key && record.value() instanceof CommittedOffset offset) {
                growth += OffsetTable.weightOf(offset)
                        - offsets.get(key.topic(), key.partition())
                                .map(OffsetTable::weightOf)
                                .orElse(0L);
            }
        }
        return growth;
    }

    /** Some frameworks commit through the admin client what they have read, but their groups never have members. */
    private RangeEvent causeOf(Group group, ClientIdentity client) {
        if (request.generationIdOrMemberEpoch() >= 0) {
            return RangeEvent.MEMBER_COMMIT;
        }
        boolean isReset = client.onlyResets()
                || (client.isAdminClient()
                        && !group.members().summary().protocolType().isEmpty());
        return isReset ? RangeEvent.RESET : RangeEvent.OUTSIDER_COMMIT;
    }

    private static void apply(
            List<GroupRecord> records,
            Group group,
            GroupShard groups,
            boolean replicated,
            RangeEvent cause,
            ClientIdentity client) {
        for (GroupRecord record : records) {
            if (record.key() instanceof RecordKey.Offset key && record.value() instanceof CommittedOffset offset) {
                if (replicated) {
                    groups.commit(group, key, offset, cause, client);
                    groups.undecided.supersede(key);
                } else if (group.offsets.get(key.topic(), key.partition()).isEmpty()) {
                    group.doubtfulOffsets.put(key, offset);
                }
            }
        }
    }

    private OffsetCommitResponse response(ErrorCode outcome, boolean admitted) {
        List<OffsetCommitResponse.Topic> answers =
                new ArrayList<>(request.topics().size());
        for (OffsetCommitRequest.Topic asked : request.topics()) {
            TopicMetadata topic = topicOf(asked);
            List<OffsetCommitResponse.Partition> partitions =
                    new ArrayList<>(asked.partitions().size());
            for (OffsetCommitRequest.Partition partition : asked.partitions()) {
                ErrorCode error = outcome;
                if (topic == null || !topic.has(partition.partitionIndex())) {
                    error = ErrorCode.UNKNOWN_TOPIC_OR_PARTITION;
                } else if (admitted && hasOversizedMetadata(partition)) {
                    error = ErrorCode.OFFSET_METADATA_TOO_LARGE;
                }
                partitions.add(new OffsetCommitResponse.Partition(partition.partitionIndex(), error));
            }
            answers.add(new OffsetCommitResponse.Topic(asked.name(), Uuid.ZERO, partitions));
        }
        return new OffsetCommitResponse(0, answers);
    }

    /** The name may have passed to a new topic since the id was resolved. */
    private @Nullable TopicMetadata topicOf(OffsetCommitRequest.Topic asked) {
        return (asked.topicId().isZero() ? topics.named(asked.name()) : topics.withId(asked.topicId())).orElse(null);
    }

    private boolean hasOversizedMetadata(OffsetCommitRequest.Partition partition) {
        String metadata = partition.committedMetadata();
        return metadata != null && metadata.length() > config.maxMetadataLength();
    }
}
