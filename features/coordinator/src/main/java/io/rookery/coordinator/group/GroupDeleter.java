package io.rookery.coordinator.group;

import io.rookery.coordinator.TopicsImage;
import io.rookery.coordinator.format.CommittedOffset;
import io.rookery.coordinator.format.GroupRecord;
import io.rookery.coordinator.format.RecordKey;
import io.rookery.protocol.ApiError;
import io.rookery.protocol.ErrorCode;
import io.rookery.protocol.message.OffsetDeleteRequest;
import io.rookery.protocol.message.OffsetDeleteResponse;
import java.util.ArrayList;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Consumer;

/** Deletes offsets and groups: from the log first, and from memory once the log has answered. */
record GroupDeleter(GroupShard groups) {
    // Keeps a batch below the default size limit, however many offsets there are and however long their group's id.
    private static final int MAX_KEY_CHARACTERS_PER_WRITE = 128 * 1024;
    private static final int TOMBSTONE_OVERHEAD = 20;

    /** Picks offsets by what they are. */
    interface OffsetFilter {
        boolean picks(String topic, CommittedOffset offset);
    }

    /** With those of open transactions, which would otherwise bring back what was deleted. */
    List<RecordKey.Offset> offsetsOf(Group group, OffsetFilter filter) {
        Set<RecordKey.Offset> keys = new LinkedHashSet<>();
        group.offsets.forEach((topic, partition, offset) -> {
            if (filter.picks(topic, offset)) {
                keys.add(new RecordKey.Offset(group.groupId(), topic, partition));
            }
        });
        group.doubtfulOffsets.forEach((key, offset) -> {
            if (filter.picks(key.topic(), offset)) {
                keys.add(key);
            }
        });
        groups.undecided.of(group.groupId()).forEach((key, rivals) -> {
            if (rivals.values().stream().anyMatch(offset -> filter.picks(key.topic(), offset))) {
                keys.add(key);
            }
        });
        return List.copyOf(keys);
    }

    void deleteGroup(String groupId, Consumer<ApiError> reply) {
        Optional<Group> group = groups.find(groupId);
        if (group.isEmpty()) {
            reply.accept(new ApiError(ErrorCode.GROUP_ID_NOT_FOUND, null));
        } else if (!group.get().members().isEmpty()) {
            reply.accept(new ApiError(ErrorCode.NON_EMPTY_GROUP, null));
        } else if (group.get().isBusy()) {
            reply.accept(new ApiError(ErrorCode.COORDINATOR_NOT_AVAILABLE, null));
        } else {
            eraseWithState(group.get(), reply);
        }
    }

    /** The state goes first: without its group nobody would find it, and a later group of that id would inherit it. */
    private void eraseWithState(Group group, Consumer<ApiError> reply) {
        group.deleting = true;
        group.members().deleteState(outcome -> {
            if (outcome.isFailure()) {
                group.deleting = false;
                reply.accept(outcome);
            } else {
                erase(group, erased -> reply.accept(new ApiError(erased, null)));
            }
        });
    }

    void deleteOffsets(OffsetDeleteRequest request, Consumer<OffsetDeleteResponse> reply) {
        Optional<Group> group = groups.find(request.groupId()).filter(Group::commitsOffsets);
        Optional<Set<String>> inUse = group.map(Group::members)
                .flatMap(members -> members.isEmpty() ? Optional.of(Set.of()) : members.subscribedTopics());
        if (inUse.isEmpty()) {
            reply.accept(refused(group.isEmpty() ? ErrorCode.GROUP_ID_NOT_FOUND : ErrorCode.NON_EMPTY_GROUP));
            return;
        }
        TopicsImage topics = group.orElseThrow().topics();
        Set<RecordKey.Offset> keys = new LinkedHashSet<>();
        List<OffsetDeleteResponse.Topic> answers = new ArrayList<>();
        for (OffsetDeleteRequest.Topic topic : request.topics()) {
            List<OffsetDeleteResponse.Partition> partitions = new ArrayList<>();
            for (OffsetDeleteRequest.Partition partition : topic.partitions()) {
                int index = partition.partitionIndex();
                ErrorCode error = ErrorCode.NONE;
                if (topics.named(topic.name()).filter(known -> known.has(index)).isEmpty()) {
                    error = ErrorCode.UNKNOWN_TOPIC_OR_PARTITION;
                } else if (inUse.get().contains(topic.name())) {
                    error = ErrorCode.GROUP_SUBSCRIBED_TO_TOPIC;
                } else {
                    keys.add(new RecordKey.Offset(request.groupId(), topic.name(), index));
                }
                partitions.add(new OffsetDeleteResponse.Partition(index, error));
            }
            answers.add(new OffsetDeleteResponse.Topic(topic.name(), partitions));
        }
        erase(
                group.get(),
                List.copyOf(keys),
                outcome -> reply.accept(
                        outcome == ErrorCode.NONE ? new OffsetDeleteResponse(outcome, 0, answers) : refused(outcome)));
    }

    static OffsetDeleteResponse refused(ErrorCode error) {
        return new OffsetDeleteResponse(error, 0, List.of());
    }

    /** The group must be empty. It waits for the commits that are on their way, which would otherwise survive it. */
    void erase(Group group, Consumer<ErrorCode> then) {
        group.deleting = true;
        Consumer<ErrorCode> finish = outcome -> {
            if (outcome == ErrorCode.NONE) {
                groups.remove(group);
            } else {
                group.deleting = false;
            }
            then.accept(outcome);
        };
        groups.term
                .writer()
                .write(
                        List.of(),
                        earlier -> erase(group, offsetsOf(group, (topic, offset) -> true), outcome -> {
                            if (outcome == ErrorCode.NONE) {
                                group.save(Map.of(), finish);
                            } else {
                                finish.accept(outcome);
                            }
                        }));
    }

    /** All writes are queued at once, so a commit that comes later is later in the log too. */
    void erase(Group group, List<RecordKey.Offset> keys, Consumer<ErrorCode> then) {
        List<List<RecordKey.Offset>> parts = split(keys);
        List<ErrorCode> outcomes = new ArrayList<>();
        for (List<RecordKey.Offset> part : parts) {
            groups.term.writer().write(part.stream().map(GroupRecord::tombstone).toList(), outcome -> {
                if (outcome == ErrorCode.NONE) {
                    part.forEach(key -> groups.removeOffset(group, key));
                    part.forEach(group.doubtfulOffsets::remove);
                    part.forEach(groups.undecided::supersede);
                }
                outcomes.add(outcome);
                if (outcomes.size() == parts.size()) {
                    then.accept(outcomes.stream()
                            .filter(each -> each != ErrorCode.NONE)
                            .findFirst()
                            .orElse(ErrorCode.NONE));
                }
            });
        }
    }

    /** At least one part, which may be empty. */
    private static List<List<RecordKey.Offset>> split(List<RecordKey.Offset> keys) {
        List<List<RecordKey.Offset>> parts = new ArrayList<>();
        int start = 0;
        int characters = 0;
        for (int end = 0; end < keys.size(); end++) {
            if (characters > MAX_KEY_CHARACTERS_PER_WRITE) {
                parts.add(keys.subList(start, end));
                start = end;
                characters = 0;
            }
            characters +=
                    keys.get(end).groupId().length() + keys.get(end).topic().length() + TOMBSTONE_OVERHEAD;
        }
        parts.add(keys.subList(start, keys.size()));
        return parts;
    }
}
