package io.rookery.coordinator.group;

import io.rookery.coordinator.GroupConfig;
import io.rookery.coordinator.format.RecordKey;
import io.rookery.coordinator.format.RecordValue;
import io.rookery.coordinator.membership.GroupMembership;
import io.rookery.coordinator.shard.ShardTerm;
import io.rookery.protocol.ErrorCode;
import io.rookery.runtime.Quoting;
import io.rookery.runtime.Timer;
import java.util.ArrayDeque;
import java.util.List;
import java.util.Optional;
import java.util.Queue;
import java.util.Set;
import java.util.concurrent.Executor;
import java.util.function.Consumer;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Drops what nobody will ask for again: expired offsets, groups with nothing left, and deleted topics' offsets. */
final class OffsetExpiration {
    private static final Logger LOG = LoggerFactory.getLogger(OffsetExpiration.class);
    // Bounds both the time for which requests wait and the tombstones that are in memory.
    private static final int OFFSETS_PER_STEP = 10_000;
    private static final int RETRY_MILLIS = 5000;

    private final GroupShard groups;
    private final ShardTerm term;
    private final GroupDeleter deleter;
    private final GroupConfig.Offsets config;
    private Timer nextCheck = Timer.NONE;

    OffsetExpiration(GroupShard groups) {
        this.groups = groups;
        term = groups.term;
        deleter = new GroupDeleter(groups);
        config = groups.context.config().offsets();
    }

    void start() {
        nextCheck = term.after(config.retentionCheckMillis(), () -> sweep(this::expire, this::start));
    }

    void stop() {
        nextCheck.cancel();
    }

    /** Spares what was committed after the deletion, which belongs to a new topic of that name. */
    void dropTopics(Set<String> topics, long deletedMillis) {
        sweep(group -> dropTopics(group, topics, deletedMillis), () -> {});
    }

    private void dropTopics(Group group, Set<String> topics, long deletedMillis) {
        // Memory does not show a commit that is on its way, and the tombstone would land on top of it.
        boolean blind = group.pendingCommits > 0
                && topics.stream().anyMatch(topic -> group.topics().named(topic).isPresent());
        List<RecordKey.Offset> keys = deleter.offsetsOf(
                group,
                (topic, offset) -> topics.contains(topic)
                        && (offset.commitMillis() <= deletedMillis
                                || group.topics().named(topic).isEmpty()));
        if (keys.isEmpty()) {
            return;
        }
        Runnable retry = () -> term.after(RETRY_MILLIS, () -> dropTopics(group, topics, deletedMillis));
        if (blind) {
            retry.run();
            return;
        }
        deleter.erase(group, keys, outcome -> {
            if (outcome != ErrorCode.NONE) {
                retry.run();
            }
        });
    }

    private void expire(Group group) {
        // Memory does not show a commit that is on its way, and a tombstone would land on top of it.
        if (group.pendingCommits > 0 || group.deleting) {
            return;
        }
        GroupMembership members = group.members();
        Set<RecordKey.Offset> undecided = groups.undecided.of(group.groupId()).keySet();
        List<RecordKey.Offset> expired = deleter.offsetsOf(group, expiredUnder(members)).stream()
                .filter(key -> !undecided.contains(key))
                .toList();
        if (members.isEmpty()
                && group.commitsOffsets()
                && undecided.isEmpty()
                && expired.size() == group.offsets.size() + group.doubtfulOffsets.size()) {
            deleter.erase(group, outcome -> report(group, expired.size(), outcome));
        } else if (!expired.isEmpty()) {
            deleter.erase(group, expired, outcome -> report(group, expired.size(), outcome));
        }
    }

    /** An offset ages from its commit, or from when its group became empty, and never while a member may need it. */
    private GroupDeleter.OffsetFilter expiredUnder(GroupMembership members) {
        Optional<Set<String>> inUse = members.isEmpty()
                ? Optional.of(Set.of())
                : members.subscribedTopics().filter(topics -> members.isStable());
        long idleSinceMillis = members.isEmpty() ? members.emptySinceMillis() : RecordValue.NO_TIME;
        long nowMillis = groups.context.clock().wallMillis();
        return (topic, offset) -> inUse.isPresent()
                && !inUse.get().contains(topic)
                && (offset.expireMillis() == RecordValue.NO_TIME
                        ? nowMillis - Math.max(idleSinceMillis, offset.commitMillis()) >= config.retentionMillis()
                        : nowMillis >= offset.expireMillis());
    }

    private static void report(Group group, int expired, ErrorCode outcome) {
        if (expired > 0 && outcome == ErrorCode.NONE) {
            LOG.info("Group {} loses {} offsets to expiry", Quoting.quote(group.groupId()), expired);
        }
    }

    private void sweep(Consumer<Group> visit, Runnable then) {
        step(new ArrayDeque<>(groups.all()), visit, then);
    }

    /** Each step waits for the writes before it, and is taken by a worker rather than by an event loop. */
    private void step(Queue<Group> left, Consumer<Group> visit, Runnable then) {
        Executor workers = groups.context.scheduler().workers();
        term.writer()
                .afterPending(() -> workers.execute(() -> term.run(() -> {
                    for (int seen = 0; seen < OFFSETS_PER_STEP && !left.isEmpty(); ) {
                        Group group = left.remove();
                        seen += 1 + group.offsets.size();
                        if (groups.find(group.groupId()).equals(Optional.of(group))) {
                            visit.accept(group);
                        }
                    }
                    if (left.isEmpty()) {
                        then.run();
                    } else {
                        step(left, visit, then);
                    }
                })));
    }
}
