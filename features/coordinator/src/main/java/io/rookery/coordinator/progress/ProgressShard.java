package io.rookery.coordinator.progress;

import static io.rookery.coordinator.progress.ProgressMessages.refusal;

import io.rookery.api.progress.ProgressKey;
import io.rookery.api.progress.ProgressStore;
import io.rookery.coordinator.shard.ShardState;
import io.rookery.coordinator.shard.ShardTerm;
import io.rookery.protocol.ApiException;
import io.rookery.protocol.ErrorCode;
import io.rookery.protocol.Uuid;
import io.rookery.protocol.message.AccessProgressRequest.Call;
import io.rookery.protocol.message.AccessProgressResponse;
import io.rookery.protocol.message.AccessProgressResponse.Answer;
import io.rookery.runtime.Environment;
import io.rookery.runtime.Quoting;
import io.rookery.runtime.Timer;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.function.Consumer;
import java.util.function.Predicate;
import java.util.random.RandomGenerator;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Serves one loaded partition of the progress topic, in its mailbox. A call is decided at once, against memory, and is
 * answered when a write that follows the decision is replicated. So even a refusal tells nothing that could be undone.
 */
final class ProgressShard implements ShardState {
    /** For this long a deleted key keeps its fence, against late copies of calls and against deposed leaders. */
    static final long FENCE_MILLIS = 15 * 60_000;

    private static final Logger LOG = LoggerFactory.getLogger(ProgressShard.class);
    private static final long EXPIRY_CHECK_MILLIS = 60_000;
    private static final int TOMBSTONES_PER_WRITE = 10_000;

    private record Decision(Answer answer, List<ProgressRecord> records) {
        static Decision of(Answer answer) {
            return new Decision(answer, List.of());
        }
    }

    private final ShardTerm term;
    private final ProgressLog log;
    private final ProgressTable table;
    private final ProgressMemory memory;
    private final Predicate<Uuid> isTopicDeleted;
    private final RandomGenerator random;
    private @Nullable Timer expiryCheck;

    ProgressShard(
            ShardTerm term,
            ProgressReplay.Contents loaded,
            ProgressMemory memory,
            Predicate<Uuid> isTopicDeleted,
            Environment environment) {
        this.term = term;
        this.memory = memory;
        this.isTopicDeleted = isTopicDeleted;
        random = environment.random();
        log = new ProgressLog(term);
        table = new ProgressTable(memory, environment.clock());
        loaded.keys().forEach(table::add);
        loaded.incomplete().forEach(this::writeAgain);
        List<ProgressRecord> tombstones = loaded.tombstones();
        for (int from = 0; from < tombstones.size(); from += TOMBSTONES_PER_WRITE) {
            write(tombstones.subList(from, Math.min(tombstones.size(), from + TOMBSTONES_PER_WRITE)));
        }
        dropDeletedTopics();
        planExpiry();
    }

    @Override
    public Optional<String> summary() {
        int keys = table.all().size();
        return keys == 0 ? Optional.empty() : Optional.of("the progress of " + keys + " keys");
    }

    @Override
    public void stop() {
        if (expiryCheck != null) {
            expiryCheck.cancel();
        }
        table.close();
    }

    void serve(Call call, Consumer<Answer> reply) {
        if (log.isFailing()) {
            reply.accept(refusal(ErrorCode.COORDINATOR_NOT_AVAILABLE, "Its leader cannot replicate writes."));
            return;
        }
        Decision decision;
        try {
            decision = decide(call);
        } catch (ApiException refused) {
            decision = Decision.of(refusal(refused.code(), String.valueOf(refused.getMessage())));
        }
        Answer answer = decision.answer();
        Consumer<ErrorCode> then = outcome ->
                reply.accept(outcome == ErrorCode.NONE ? answer : refusal(outcome, "Its leader has changed."));
        if (decision.records().isEmpty()) {
            log.confirm(then);
        } else {
            log.write(decision.records(), then);
        }
        planExpiry();
    }

    void dropDeletedTopics() {
        table.all().stream()
                .filter(stored -> isTopicDeleted.test(stored.key().topicId()))
                .forEach(stored -> write(table.remove(stored)));
    }

    private Decision decide(Call call) {
        ProgressKey key = ProgressOperation.keyOf(call);
        StoredProgress stored = table.find(key);
        return switch (ProgressOperation.of(call).orElseThrow(ProgressShard::unknownOperation)) {
            case OPEN -> open(call, stored == null ? create(key, new ProgressEdit()) : stored);
            case WRITE -> writeUnderLease(call, stored);
            case READ ->
                Decision.of(stored == null ? Answer.DEFAULT : entriesOf(stored).build());
            case LIST -> Decision.of(list(key));
            case REPLACE, PUT_IF_EMPTY -> change(call, key, stored);
            case CONFIRM_LEASE -> throw unknownOperation();
        };
    }

    private Decision open(Call call, StoredProgress stored) {
        ProgressFence fence = stored.fence();
        if (fence.isLeasedAs(call.id())) {
            return Decision.of(entriesOf(stored).build());
        }
        if (call.leaderEpoch() < fence.leaderEpoch()) {
            throw new ApiException(
                    ErrorCode.FENCED_LEADER_EPOCH,
                    "The progress was opened in leader epoch %d, which is later than %d."
                            .formatted(fence.leaderEpoch(), call.leaderEpoch()));
        }
        // Within an epoch, only this tells a new open from a late copy of an earlier one.
        if (call.leaderEpoch() == fence.leaderEpoch() && call.expectedId() != fence.leaseId()) {
            return conflict(fence.leaseId());
        }
        ProgressFence next = fence.opened(call.leaderEpoch(), call.id(), call.brokerId());
        return new Decision(entriesOf(stored).build(), table.apply(stored, next, new ProgressEdit()));
    }

    private Decision writeUnderLease(Call call, @Nullable StoredProgress stored) {
        // A gap in the sequence means that the store has lost writes, as after an unclean election.
        if (stored == null
                || !stored.fence().isLeasedAs(call.id())
                || call.sequence() > stored.fence().sequence() + 1) {
            throw new ApiException(ErrorCode.FENCED_STATE_EPOCH, "The progress was opened again, replaced or deleted.");
        }
        if (call.sequence() <= stored.fence().sequence()) {
            return Decision.of(Answer.DEFAULT);
        }
        ProgressEdit edit = ProgressEdit.of(call, call.deletes());
        requireRoom(stored, edit, false);
        return new Decision(Answer.DEFAULT, table.apply(stored, stored.fence().written(), edit));
    }

    private Decision change(Call call, ProgressKey key, @Nullable StoredProgress found) {
        ProgressFence fence = found == null ? ProgressFence.UNUSED : found.fence();
        if (found != null && fence.changeId() == call.id()) {
            return Decision.of(changed(call, found));
        }
        if (call.expectedId() != fence.changeId()) {
            return conflict(fence.changeId());
        }
        StoredProgress stored;
        try {
            stored = found == null ? create(key, ProgressEdit.of(call, List.of())) : found;
        } catch (ApiException refused) {
            // To delete what is not there is never refused, even if no fence can be left behind.
            if (call.puts().isEmpty()) {
                return Decision.of(Answer.DEFAULT);
            }
            throw refused;
        }
        List<ProgressRecord> records;
        if (ProgressOperation.PUT_IF_EMPTY.isAskedBy(call) && stored.slots().count() > 0) {
            // Its id is stored all the same, or a late copy could fill the key once the holder has emptied it.
            records = table.apply(stored, fence.changed(call.id()), new ProgressEdit());
        } else {
            ProgressEdit edit = ProgressEdit.of(call, stored.slots().ids());
            requireRoom(stored, edit, false);
            records = table.apply(stored, fence.changed(call.id()).revoked(call.id()), edit);
        }
        return new Decision(changed(call, stored), records);
    }

    private Answer list(ProgressKey ofOwner) {
        return Answer.builder()
                .keys(table.of(ofOwner.owner()).stream()
                        .filter(stored -> !stored.isDeleted())
                        .map(stored -> new AccessProgressResponse.Key(
                                stored.key().topicId(), stored.key().partition()))
                        .toList())
                .build();
    }

    /** Adds a key without entries, if there is room for it with those of the edit. */
    private StoredProgress create(ProgressKey key, ProgressEdit first) {
        if (isTopicDeleted.test(key.topicId())) {
            throw new ApiException(ErrorCode.UNKNOWN_TOPIC_ID, "The topic " + key.topicId() + " has been deleted.");
        }
        var stored = new StoredProgress(key, new ProgressSlots(Uuid.random(random)), ProgressFence.UNUSED);
        requireRoom(stored, first, true);
        table.add(stored);
        return stored;
    }

    private void requireRoom(StoredProgress stored, ProgressEdit edit, boolean isNew) {
        ProgressSlots.Size after = stored.slots().sizeAfter(edit);
        if (after.bytes() > ProgressStore.MAX_KEY_BYTES) {
            throw new ApiException(ErrorCode.MESSAGE_TOO_LARGE, ProgressEdit.TOO_LARGE);
        }
        if (!memory.admits(stored.heapBytesAt(after) - (isNew ? 0 : stored.heapBytes()), isNew)) {
            throw new ApiException(ErrorCode.POLICY_VIOLATION, ProgressMemory.FULL);
        }
    }

    private void writeAgain(StoredProgress incomplete) {
        ProgressKey key = incomplete.key();
        LOG.warn(
                "Some of the progress of {} {} in partition {} of topic {} is missing from the log. What is left is used",
                Quoting.quote(key.owner().kind()),
                Quoting.quote(key.owner().name()),
                key.partition(),
                key.topicId());
        List<ProgressRecord> records = new ArrayList<>();
        for (int slot = 0; slot < incomplete.slots().count(); slot++) {
            records.add(incomplete.slots().recordOf(slot));
        }
        records.add(incomplete.head());
        write(records);
    }

    private void planExpiry() {
        if (expiryCheck == null && table.hasDeletedKeys()) {
            expiryCheck = term.afterOnWorker(EXPIRY_CHECK_MILLIS, () -> {
                expiryCheck = null;
                table.deletedFor(FENCE_MILLIS).forEach(stored -> write(table.remove(stored)));
                planExpiry();
            });
        }
    }

    /** If the term ends first, the next leader finds the same work to do. */
    private void write(List<ProgressRecord> records) {
        log.write(records, outcome -> {});
    }

    private static Answer changed(Call call, StoredProgress stored) {
        ProgressFence fence = stored.fence();
        return (ProgressOperation.PUT_IF_EMPTY.isAskedBy(call) ? entriesOf(stored) : Answer.builder())
                .fencedBrokerId(fence.isLeased() ? ProgressFence.NO_HOLDER : fence.holder())
                .build();
    }

    private static Answer.Builder entriesOf(StoredProgress stored) {
        return Answer.builder()
                .entries(stored.slots().entries().stream()
                        .map(entry -> new AccessProgressResponse.Entry(entry.id(), entry.value()))
                        .toList());
    }

    private static Decision conflict(long currentId) {
        return Decision.of(Answer.builder()
                .errorCode(ProgressMessages.CONFLICT)
                .currentId(currentId)
                .build());
    }

    private static ApiException unknownOperation() {
        return new ApiException(
                ErrorCode.INVALID_REQUEST, "This broker does not know the operation. Upgrade every broker.");
    }
}
