package io.rookery.coordinator.group;

import io.rookery.api.trace.ClientIdentity;
import io.rookery.api.trace.RangeEvent;
import io.rookery.coordinator.ProducerIdAndEpoch;
import io.rookery.coordinator.format.CommittedOffset;
import io.rookery.coordinator.format.GroupRecord;
import io.rookery.coordinator.format.RecordKey;
import io.rookery.coordinator.format.RecordValue;
import io.rookery.protocol.ErrorCode;
import io.rookery.protocol.Uuid;
import io.rookery.protocol.message.OffsetCommitRequest;
import io.rookery.protocol.message.OffsetCommitResponse;
import io.rookery.protocol.message.TxnOffsetCommitRequest;
import io.rookery.protocol.message.TxnOffsetCommitResponse;
import io.rookery.protocol.records.Marker;
import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.function.Consumer;

/** The offsets that transactions commit in one partition: checked, written, and held back until their marker. */
final class TransactionalCommits {
    private static final class CommitAttempt {
        final PendingOffsetCommit commit;
        final ProducerIdAndEpoch producer;
        final TransactionCheck check;
        final Consumer<OffsetCommitResponse> reply;
        boolean overtaken;

        CommitAttempt(
                PendingOffsetCommit commit,
                ProducerIdAndEpoch producer,
                TransactionCheck check,
                Consumer<OffsetCommitResponse> reply) {
            this.commit = commit;
            this.producer = producer;
            this.check = check;
            this.reply = reply;
        }
    }

    private final GroupShard groups;
    private final Set<CommitAttempt> beingChecked = new LinkedHashSet<>();
    // By producer id, the epoch of a transaction that is known to cover this partition, until its marker comes.
    private final Map<Long, Short> checked = new HashMap<>();
    // How many writes of each key the log has not answered yet.
    private final Map<RecordKey, Integer> arriving = new HashMap<>();

    TransactionalCommits(GroupShard groups) {
        this.groups = groups;
    }

    static OffsetCommitRequest plain(TxnOffsetCommitRequest request) {
        return OffsetCommitRequest.builder()
                .groupId(request.groupId())
                .generationIdOrMemberEpoch(request.generationId())
                .memberId(request.memberId())
                .groupInstanceId(request.groupInstanceId())
                .topics(request.topics().stream()
                        .map(topic -> new OffsetCommitRequest.Topic(
                                topic.name(),
                                topic.topicId(),
                                topic.partitions().stream()
                                        .map(each -> new OffsetCommitRequest.Partition(
                                                each.partitionIndex(),
                                                each.committedOffset(),
                                                each.committedLeaderEpoch(),
                                                RecordValue.NO_TIME,
                                                each.committedMetadata()))
                                        .toList()))
                        .toList())
                .build();
    }

    static TxnOffsetCommitResponse transactional(OffsetCommitResponse response) {
        return new TxnOffsetCommitResponse(
                0,
                response.topics().stream()
                        .map(topic -> new TxnOffsetCommitResponse.Topic(
                                topic.name(),
                                Uuid.ZERO,
                                topic.partitions().stream()
                                        .map(each -> new TxnOffsetCommitResponse.Partition(
                                                each.partitionIndex(), each.errorCode()))
                                        .toList()))
                        .toList());
    }

    boolean mayChange(RecordKey.Offset key) {
        return arriving.containsKey(key) || groups.undecided.of(key.groupId()).containsKey(key);
    }

    void commit(
            PendingOffsetCommit commit,
            ProducerIdAndEpoch producer,
            TransactionCheck check,
            Consumer<OffsetCommitResponse> reply) {
        var attempt = new CommitAttempt(commit, producer, check, reply);
        if (Objects.equals(checked.get(producer.id()), producer.epoch())) {
            write(attempt);
        } else {
            check(attempt);
        }
    }

    void end(Marker marker, boolean raisesEpoch, Consumer<ErrorCode> reply) {
        checked.remove(marker.producerId());
        beingChecked.forEach(attempt -> attempt.overtaken |= attempt.producer.id() == marker.producerId());
        groups.term.writer().write(marker, raisesEpoch, outcome -> {
            if (outcome == ErrorCode.NONE) {
                groups.undecided.end(
                        marker,
                        (key, offset) -> groups.commit(
                                groups.findOrCreate(key.groupId()),
                                key,
                                offset,
                                RangeEvent.TRANSACTION_COMMIT,
                                ClientIdentity.NONE));
            }
            reply.accept(outcome);
        });
    }

    private void check(CommitAttempt attempt) {
        attempt.overtaken = false;
        beingChecked.add(attempt);
        attempt.check
                .ask()
                .thenAccept(verdict -> groups.term.mailbox().execute(() -> {
                    beingChecked.remove(attempt);
                    ErrorCode refusal = groups.term.isOver() ? ErrorCode.NOT_COORDINATOR : verdict;
                    if (refusal != ErrorCode.NONE) {
                        attempt.reply.accept(attempt.commit.refused(refusal));
                    } else if (attempt.overtaken) {
                        // The marker may have ended this very transaction, and nothing would end a write behind it.
                        check(attempt);
                    } else {
                        checked.put(attempt.producer.id(), attempt.producer.epoch());
                        write(attempt);
                    }
                }));
    }

    /** The member is looked at only now, since it may have lost its partitions during the check. */
    private void write(CommitAttempt attempt) {
        PendingOffsetCommit commit = attempt.commit;
        String groupId = commit.request().groupId();
        ErrorCode refusal = groups.find(groupId)
                .map(group -> group.admitInTransaction(commit.request()))
                .orElseGet(commit::admitToNewGroup);
        if (refusal != ErrorCode.NONE) {
            attempt.reply.accept(commit.refused(refusal));
            return;
        }
        List<GroupRecord> records = commit.records(groups.context.clock().wallMillis());
        if (!commit.fits(records, groups)) {
            attempt.reply.accept(commit.written(ErrorCode.POLICY_VIOLATION));
            return;
        }
        Group group = groups.findOrCreate(groupId);
        group.pendingCommits++;
        records.forEach(record -> arriving.merge(record.key(), 1, Integer::sum));
        groups.term.writer().write(records, attempt.producer, outcome -> {
            group.pendingCommits--;
            for (GroupRecord record : records) {
                arriving.computeIfPresent(record.key(), (key, count) -> count == 1 ? null : count - 1);
                // A write that timed out is in the log, where the marker will decide it.
                if ((outcome == ErrorCode.NONE || outcome == ErrorCode.REQUEST_TIMED_OUT)
                        && record.key() instanceof RecordKey.Offset key
                        && record.value() instanceof CommittedOffset offset) {
                    groups.undecided.add(attempt.producer.id(), key, offset);
                }
            }
            attempt.reply.accept(commit.written(
                    outcome == ErrorCode.REQUEST_TIMED_OUT ? ErrorCode.COORDINATOR_NOT_AVAILABLE : outcome));
        });
    }
}
