package io.rookery.coordinator.group;

import io.rookery.api.trace.ClientIdentity;
import io.rookery.api.trace.GroupPositions;
import io.rookery.api.trace.RangeEvent;
import io.rookery.api.trace.RangeObserver;
import io.rookery.coordinator.TopicMetadata;
import io.rookery.coordinator.format.CommittedOffset;
import io.rookery.coordinator.format.RecordKey;
import io.rookery.coordinator.group.GroupMemory.Claim;
import io.rookery.coordinator.membership.GroupMembership;
import io.rookery.coordinator.membership.GroupType;
import io.rookery.coordinator.membership.HeapSizes;
import io.rookery.coordinator.shard.ShardState;
import io.rookery.coordinator.shard.ShardTerm;
import io.rookery.coordinator.store.GroupReplay;
import io.rookery.coordinator.store.LoadedGroup;
import io.rookery.coordinator.store.OffsetTable;
import io.rookery.coordinator.store.ReplayedMove;
import io.rookery.coordinator.store.UndecidedOffsets;
import io.rookery.protocol.ErrorCode;
import java.util.ArrayList;
import java.util.Collection;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/** The groups of one loaded partition, for one term. */
final class GroupShard implements ShardState {
    final ShardTerm term;
    final GroupContext context;
    final UndecidedOffsets undecided;
    final TransactionalCommits transactions;
    final OffsetExpiration expiration;
    private final RangeObserver observer;
    private final Map<String, Group> byId = new LinkedHashMap<>();

    /** Empties the loaded map as it goes, so that no group is in memory twice. */
    GroupShard(ShardTerm term, GroupContext context, GroupReplay.Contents loaded) {
        this.term = term;
        this.context = context;
        undecided = loaded.undecided();
        observer = context.observers().get();
        // The last coordinator may have been killed before it had written its notes of these.
        for (ReplayedMove move : loaded.lastMoves()) {
            observe(
                    RangeEvent.REPLAYED_COMMIT,
                    ClientIdentity.NONE,
                    move.key(),
                    move.from(),
                    move.to().offset(),
                    move.to().commitMillis());
        }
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

    /** The offset is replicated, and counts from now on. */
    void commit(Group group, RecordKey.Offset key, CommittedOffset offset, RangeEvent cause, ClientIdentity client) {
        observe(
                cause,
                client,
                key,
                group.offsets.offsetOf(key.topic(), key.partition()),
                offset.offset(),
                offset.commitMillis());
        group.commit(key, offset);
    }

    /** Its tombstone is replicated. */
    void removeOffset(Group group, RecordKey.Offset key) {
        long last = group.offsets.offsetOf(key.topic(), key.partition());
        observe(
                RangeEvent.OFFSET_DELETED,
                ClientIdentity.NONE,
                key,
                last,
                RangeObserver.NO_OFFSET,
                context.clock().wallMillis());
        group.offsets.remove(key.topic(), key.partition());
    }

    GroupPositions.Found positionsIn(String topic, List<Integer> partitions) {
        List<GroupPositions.Committed> positions = new ArrayList<>();
        List<String> shareGroups = new ArrayList<>();
        for (Group group : all()) {
            if (group.offsets.isEmpty() && group.members().type().name().equals("share")) {
                shareGroups.add(group.groupId());
            }
            for (int partition : partitions) {
                group.offsets
                        .get(topic, partition)
                        .filter(found -> found.offset() >= 0)
                        .ifPresent(found -> positions.add(new GroupPositions.Committed(
                                group.groupId(), partition, found.offset(), found.commitMillis())));
            }
        }
        return new GroupPositions.Found(positions, shareGroups);
    }

    private void observe(
            RangeEvent cause, ClientIdentity client, RecordKey.Offset key, long from, long to, long millis) {
        TopicMetadata topic =
                from == to ? null : context.topics().get().named(key.topic()).orElse(null);
        if (topic != null) {
            observer.committed(
                    cause,
                    key.groupId(),
                    client,
                    topic.id(),
                    key.partition(),
                    Math.max(from, RangeObserver.NO_OFFSET),
                    Math.max(to, RangeObserver.NO_OFFSET),
                    millis);
        }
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
