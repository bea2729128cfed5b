package io.rookery.coordinator.group;

import io.rookery.coordinator.group.GroupMemory.Claim;
import io.rookery.coordinator.membership.GroupMembership;
import io.rookery.coordinator.membership.GroupType;
import io.rookery.coordinator.membership.HeapSizes;
import io.rookery.coordinator.shard.ShardState;
import io.rookery.coordinator.shard.ShardTerm;
import io.rookery.coordinator.store.GroupReplay;
import io.rookery.coordinator.store.LoadedGroup;
import io.rookery.coordinator.store.OffsetTable;
import io.rookery.coordinator.store.UndecidedOffsets;
import io.rookery.protocol.ErrorCode;
import java.util.Collection;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Optional;

/** The groups of one loaded partition, for one term. */
final class GroupShard implements ShardState {
    final ShardTerm term;
    final GroupContext context;
    final UndecidedOffsets undecided;
    final TransactionalCommits transactions;
    final OffsetExpiration expiration;
    private final Map<String, Group> byId = new LinkedHashMap<>();

    /** Empties the loaded map as it goes, so that no group is in memory twice. */
    GroupShard(ShardTerm term, GroupContext context, GroupReplay.Contents loaded) {
        this.term = term;
        this.context = context;
        undecided = loaded.undecided();
        for (var entries = loaded.groups().entrySet().iterator(); entries.hasNext(); entries.remove()) {
            Map.Entry<String, LoadedGroup> entry = entries.next();
            LoadedGroup group = entry.getValue();
            byId.put(entry.getKey(), new Group(entry.getKey(), term, context, group.offsets(), group.membership()));
        }
        transactions = new TransactionalCommits(this);
        expiration = new OffsetExpiration(this);
        undecided.groupIds().forEach(this::findOrCreate);
        expiration.start();
    }

    Collection<Group> all() {
        return byId.values();
    }

    Optional<Group> find(String groupId) {
        return Optional.ofNullable(byId.get(groupId));
    }

    /** Empty also if the group is of another type. */
    <M extends GroupMembership> Optional<M> find(String groupId, GroupType<M> type) {
        return find(groupId).flatMap(group -> type.cast(group.members()));
    }

    Group findOrCreate(String groupId) {
        return byId.computeIfAbsent(groupId, id -> new Group(id, term, context, new OffsetTable(), Map.of()));
    }

    /** Whether the group, which need not exist, may take so much more of the heap. */
    boolean hasRoom(String groupId, boolean forKnownMember, long moreBytes) {
        GroupMemory memory = context.memory();
        if (!byId.containsKey(groupId)) {
            return memory.admits(groupId, Claim.NEW_GROUP, HeapSizes.GROUP + HeapSizes.of(groupId) + moreBytes);
        }
        return memory.admits(groupId, forKnownMember ? Claim.KNOWN_MEMBER : Claim.GROWING_GROUP, moreBytes);
    }

    void remove(Group group) {
        byId.remove(group.groupId());
        group.dissolve(ErrorCode.COORDINATOR_NOT_AVAILABLE);
    }

    @Override
    public Optional<String> summary() {
        long offsets = all().stream().mapToLong(group -> group.offsets.size()).sum();
        return byId.isEmpty() ? Optional.empty() : Optional.of(byId.size() + " groups with " + offsets + " offsets");
    }

    @Override
    public void stop() {
        expiration.stop();
        all().forEach(group -> group.dissolve(ErrorCode.NOT_COORDINATOR));
    }
}
