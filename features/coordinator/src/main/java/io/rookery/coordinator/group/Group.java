package io.rookery.coordinator.group;

import static java.util.concurrent.CompletableFuture.completedFuture;

import io.rookery.api.route.ApiErrors;
import io.rookery.coordinator.GroupConfig;
import io.rookery.coordinator.TopicsImage;
import io.rookery.coordinator.classic.ClassicGroup;
import io.rookery.coordinator.classic.ClassicGroupType;
import io.rookery.coordinator.format.CommittedOffset;
import io.rookery.coordinator.format.GroupRecord;
import io.rookery.coordinator.format.RecordKey;
import io.rookery.coordinator.format.RecordValue;
import io.rookery.coordinator.membership.GroupHost;
import io.rookery.coordinator.membership.GroupMembership;
import io.rookery.coordinator.membership.GroupType;
import io.rookery.coordinator.membership.HeapSizes;
import io.rookery.coordinator.shard.ShardTerm;
import io.rookery.coordinator.store.MembershipStore;
import io.rookery.coordinator.store.OffsetTable;
import io.rookery.protocol.ApiError;
import io.rookery.protocol.ApiException;
import io.rookery.protocol.ErrorCode;
import io.rookery.protocol.message.Api;
import io.rookery.protocol.message.HeartbeatRequest;
import io.rookery.protocol.message.OffsetCommitRequest;
import io.rookery.runtime.Clock;
import io.rookery.runtime.Quoting;
import io.rookery.runtime.Timer;
import io.rookery.settings.ResolvedGroupSettings;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import java.util.concurrent.CompletionException;
import java.util.concurrent.CompletionStage;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.function.Supplier;
import java.util.random.RandomGenerator;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** One group: its offsets, its members under whichever protocol they use, and its one timer. */
final class Group implements GroupHost {
    private static final Logger LOG = LoggerFactory.getLogger(Group.class);
    private static final int MAX_NAME_IN_MEMBER_ID = 1000;

    final OffsetTable offsets;
    /** First commits that failed and may be in the log all the same. None is served, but each needs its tombstone. */
    final Map<RecordKey.Offset, CommittedOffset> doubtfulOffsets = new LinkedHashMap<>();
    /** Commits that the log has not answered yet. */
    int pendingCommits;
    /** While its tombstones are on their way, it takes no member and no commit. */
    boolean deleting;
    /** While an administrator's action needs it to stay empty, it takes no member. */
    boolean reserved;

    private final String id;
    private final ShardTerm term;
    private final GroupContext context;
    private final MembershipStore store;
    // Null while the group is as the log has it and has only offsets. Most groups are, and so they cost little.
    private @Nullable GroupMembership membership;
    private Timer timer = Timer.NONE;
    private long wakeMillis = GroupMembership.NEVER;
    private long weight;
    private long membersWeight;
    private int pendingWork;
    private boolean dissolved;

    Group(String id, ShardTerm term, GroupContext context, OffsetTable offsets, Map<RecordKey, RecordValue> stored) {
        this.id = id;
        this.term = term;
        this.context = context;
        this.offsets = offsets;
        store = new MembershipStore(term.writer(), stored);
        addWeight(HeapSizes.GROUP + HeapSizes.of(id));
        offsets.weighOn(this::addWeight);
        restore();
    }

    /** Whether something is under way that a deletion, or an administrator's action, would cross. */
    boolean isBusy() {
        return deleting || reserved || pendingWork > 0;
    }

    /** Whether it has nothing that it could lose by becoming a group of any type. */
    boolean isUnused() {
        return commitsOffsets()
                && members().isEmpty()
                && offsets.isEmpty()
                && doubtfulOffsets.isEmpty()
                && pendingCommits == 0;
    }

    boolean commitsOffsets() {
        return membership == null || membership.type().commitsOffsets();
    }

    @Override
    public void weighMembers() {
        long next = membership == null ? 0 : membership.weight();
        addWeight(next - membersWeight);
        membersWeight = next;
    }

    /** For any use but a join, which needs {@link #joinable} or {@link #joinableAs}. */
    GroupMembership members() {
        return membership != null ? membership : fromLog();
    }

    /** What a classic client joins. An empty group of consumers has no type to keep. */
    GroupMembership joinable() {
        GroupMembership current = members();
        if (current.isEmpty() && commitsOffsets()) {
            return joinableAs(
                    ClassicGroupType.INSTANCE,
                    empty -> new ClassicGroup(this, ClassicGroup.emptySince(empty.emptySinceMillis())));
        }
        membership = current;
        return current;
    }

    /** The group as this type. One of another type is given to the conversion, which may throw an ApiException. */
    <M extends GroupMembership> M joinableAs(GroupType<M> type, Function<GroupMembership, M> conversion) {
        GroupMembership current = members();
        M joinable = type.cast(current).orElseGet(() -> conversion.apply(current));
        if (!type.equals(current.type()) && !current.isEmpty()) {
            LOG.info("Group {} changes to the {} protocol", Quoting.quote(id), type.name());
            current.dissolve(ErrorCode.REBALANCE_IN_PROGRESS);
        }
        membership = joinable;
        return joinable;
    }

    ErrorCode heartbeat(HeartbeatRequest request) {
        if (membership != null) {
            membership.asClassic().ifPresent(snapshot -> {
                membership = new ClassicGroup(this, snapshot);
                // If this is lost, the rebalance that has just begun stores the group again.
                save(Map.of(new RecordKey.GroupMetadata(id), snapshot), outcome -> {});
            });
        }
        return members().heartbeat(request);
    }

    ErrorCode admitCommit(OffsetCommitRequest request, int version) {
        if (deleting) {
            return ErrorCode.COORDINATOR_NOT_AVAILABLE;
        }
        boolean fromOutsider = request.generationIdOrMemberEpoch() < 0;
        return fromOutsider && (membership == null || membership.isEmpty()) && commitsOffsets()
                ? ErrorCode.NONE
                : members().admitCommit(request, version);
    }

    /** A producer cannot rejoin, so it hears only whether its consumer is still a member of this generation. */
    ErrorCode admitInTransaction(OffsetCommitRequest request) {
        boolean namesNoMember = request.generationIdOrMemberEpoch() < 0
                && request.memberId().isEmpty()
                && request.groupInstanceId() == null;
        ErrorCode error = namesNoMember && !deleting && commitsOffsets()
                ? ErrorCode.NONE
                : admitCommit(request, Api.OFFSET_COMMIT.maxVersion());
        return switch (error) {
            case REBALANCE_IN_PROGRESS -> ErrorCode.NONE;
            case STALE_MEMBER_EPOCH -> ErrorCode.ILLEGAL_GENERATION;
            default -> error;
        };
    }

    /** The offset is replicated, and counts from now on. */
    void commit(RecordKey.Offset key, CommittedOffset offset) {
        offsets.put(key.topic(), key.partition(), offset);
        if (!doubtfulOffsets.isEmpty()) {
            doubtfulOffsets.remove(key);
        }
    }

    void dissolve(ErrorCode reason) {
        addWeight(-weight);
        dissolved = true;
        timer.cancel();
        if (membership != null) {
            membership.dissolve(reason);
            membership = null;
        }
    }

    @Override
    public String groupId() {
        return id;
    }

    @Override
    public GroupConfig config() {
        return context.config();
    }

    @Override
    public ResolvedGroupSettings settings() {
        return context.settings().apply(id);
    }

    @Override
    public Clock clock() {
        return context.clock();
    }

    @Override
    public TopicsImage topics() {
        return context.topics().get();
    }

    @Override
    public String newMemberId(String name) {
        RandomGenerator random = context.random();
        return (name.length() <= MAX_NAME_IN_MEMBER_ID ? name : "") + "-"
                + new UUID(random.nextLong(), random.nextLong());
    }

    @Override
    public void wakeBy(long deadlineMillis) {
        if (deadlineMillis < wakeMillis) {
            timer.cancel();
            wakeMillis = deadlineMillis;
            timer = term.after(deadlineMillis - clock().monotonicMillis(), this::wake);
        }
    }

    @Override
    public void save(Map<RecordKey, RecordValue> records, Consumer<ErrorCode> then) {
        store.save(records, undoingOnFailure(then));
    }

    @Override
    public void amend(List<GroupRecord> records, Consumer<ErrorCode> then) {
        store.amend(records, undoingOnFailure(then));
    }

    @Override
    public void whenSaved(Consumer<ErrorCode> then) {
        store.whenSaved(then);
    }

    @Override
    public void await(Supplier<CompletionStage<?>> work, Consumer<ApiError> then) {
        pendingWork++;
        completedFuture(null)
                .thenCompose(now -> work.get())
                .whenComplete((done, failure) -> term.mailbox().execute(() -> {
                    pendingWork--;
                    then.accept(outcomeOf(failure));
                }));
    }

    @Override
    public void requireRoom(long moreBytes) {
        if (!context.memory().admits(id, GroupMemory.Claim.KNOWN_MEMBER, moreBytes)) {
            throw new ApiException(ErrorCode.GROUP_MAX_SIZE_REACHED, GroupMemory.FULL);
        }
    }

    private ApiError outcomeOf(@Nullable Throwable failure) {
        try {
            return ApiErrors.of(failure);
        } catch (CompletionException fault) {
            LOG.error("Work for group {} failed", Quoting.quote(id), fault.getCause());
            return new ApiError(ErrorCode.UNKNOWN_SERVER_ERROR, null);
        }
    }

    private Consumer<ErrorCode> undoingOnFailure(Consumer<ErrorCode> then) {
        GroupMembership author = membership;
        return outcome -> {
            if (outcome == ErrorCode.MESSAGE_TOO_LARGE) {
                LOG.warn(
                        "Group {} is too large to store. Raise max.message.bytes of __consumer_offsets, to at most 16 MiB",
                        Quoting.quote(id));
            }
            if (outcome != ErrorCode.NONE
                    && author != null
                    && author.type().changesBeforeSaving()
                    && author.equals(membership)) {
                author.dissolve(outcome);
                restore();
            }
            then.accept(outcome);
            // Such a group takes up its assignment only now.
            if (membership != null && !membership.type().changesBeforeSaving()) {
                weighMembers();
            }
        };
    }

    private void wake() {
        timer.cancel();
        wakeMillis = GroupMembership.NEVER;
        if (membership != null) {
            membership.onTime();
            weighMembers();
        }
    }

    private void restore() {
        GroupMembership stored = fromLog();
        membership = stored.isEmpty() && stored.type().commitsOffsets() ? null : stored;
        weighMembers();
    }

    private void addWeight(long change) {
        if (!dissolved && change != 0) {
            weight += change;
            context.memory().add(change);
        }
    }

    private GroupMembership fromLog() {
        return context.types()
                .restore(this, store.durable())
                .orElseGet(() -> new ClassicGroup(this, ClassicGroup.UNUSED));
    }
}
