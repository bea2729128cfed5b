package io.rookery.queues.group;

import static java.util.Objects.requireNonNull;

import io.rookery.coordinator.TopicMetadata;
import io.rookery.coordinator.TopicsImage;
import io.rookery.coordinator.format.GroupEpoch;
import io.rookery.coordinator.format.GroupRecord;
import io.rookery.coordinator.format.PartitionSet;
import io.rookery.coordinator.format.RecordKey;
import io.rookery.coordinator.format.RecordValue;
import io.rookery.coordinator.format.TopicIdPartition;
import io.rookery.coordinator.membership.AssignmentInterval;
import io.rookery.coordinator.membership.GroupHost;
import io.rookery.protocol.ErrorCode;
import io.rookery.protocol.Uuid;
import io.rookery.queues.settings.ShareSettings;
import io.rookery.runtime.Quoting;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.Collection;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** The state of a share group: its epoch, its members, their targets, and the partitions that it has started. */
final class ShareGroupState {
    private static final Logger LOG = LoggerFactory.getLogger(ShareGroupState.class);

    final PartitionStarter starter;

    private final GroupHost host;
    private final ShareGroupCounters counters;
    private final AssignmentInterval interval;
    private final Map<String, LiveShareMember> members = new LinkedHashMap<>();
    // The ids of the members that have come, changed or gone since the last save.
    private final Set<String> touched = new LinkedHashSet<>();
    private GroupEpoch epoch;
    // Null for a new group, whose first save also deletes what the log holds of an earlier group with its id.
    private @Nullable GroupEpoch savedEpoch;
    private int targetEpoch;
    // What the targets were made from. The view is null while they are not to be trusted.
    private @Nullable TopicsImage targetView;
    private List<TopicMetadata> targetTopics = List.of();
    private ShareGroupCounters.Counts counted = ShareGroupCounters.Counts.NONE;
    private boolean dissolved;

    /** Every member starts a fresh session. The epoch is null for a group that is not stored yet. */
    ShareGroupState(
            GroupHost host,
            ShareGroupCounters counters,
            PartitionStarter starter,
            @Nullable GroupEpoch storedEpoch,
            Map<String, ShareMember> storedMembers) {
        this.host = host;
        this.counters = counters;
        this.starter = starter;
        interval = new AssignmentInterval(host, ShareSettings.ASSIGNMENT_INTERVAL_MS);
        savedEpoch = storedEpoch;
        epoch = storedEpoch != null
                ? storedEpoch
                : new GroupEpoch(1, host.clock().wallMillis());
        targetEpoch = epoch.number();
        storedMembers.forEach(this::register);
        count();
    }

    GroupEpoch epoch() {
        return epoch;
    }

    int targetEpoch() {
        return targetEpoch;
    }

    Collection<LiveShareMember> members() {
        return members.values();
    }

    Optional<LiveShareMember> find(String memberId) {
        return Optional.ofNullable(members.get(memberId));
    }

    LiveShareMember add(String id, ShareMember stored) {
        changeMembership("member " + Quoting.quote(id) + " joined");
        touched.add(id);
        return register(id, stored);
    }

    void update(LiveShareMember member, ShareMember next) {
        if (!next.topics().equals(member.stored.topics())) {
            changeMembership("member " + Quoting.quote(member.id) + " changed its subscription");
            // Its old target may hold topics that it no longer wants.
            interval.end();
        }
        if (!next.equals(member.stored)) {
            member.stored = next;
            touched.add(member.id);
        }
    }

    void remove(LiveShareMember member, String reason) {
        members.remove(member.id);
        touched.add(member.id);
        changeMembership("member " + Quoting.quote(member.id) + " " + reason);
        if (members.isEmpty()) {
            // No heartbeat will come to do it.
            starter.follow(List.of());
            targetEpoch = epoch.number();
            interval.end();
        }
    }

    void renewSession(LiveShareMember member) {
        member.sessionDeadline =
                host.clock().monotonicMillis() + host.settings().get(ShareSettings.SESSION_TIMEOUT_MS);
        host.wakeBy(member.sessionDeadline);
    }

    /** Gives the member the started part of its target. Nobody has to give a partition up first. */
    void advance(LiveShareMember member, int believedEpoch) {
        retarget();
        PartitionSet assigned = member.stored.assigned();
        if (!assigned.equals(member.target)) {
            assigned = member.target.where(starter::isStarted);
            // The epoch tells whether a member has missed an answer, so no two assignments may share one.
            if (!assigned.equals(member.stored.assigned()) && member.stored.epoch() == epoch.number()) {
                raiseEpoch();
            }
        }
        update(member, member.stored.told(epoch.number(), believedEpoch, assigned));
    }

    /** A member that has more to come is asked back for when that may be ready. */
    int heartbeatMillisOf(LiveShareMember member) {
        int usual = host.settings().get(ShareSettings.HEARTBEAT_INTERVAL_MS);
        int untilAssignment = targetView == null ? interval.shorten(usual) : usual;
        return member.stored.assigned().equals(member.target) ? untilAssignment : starter.shorten(untilAssignment);
    }

    /** Call it only once the group is stored. A group with members is neither being deleted nor reset. */
    void startPartitions() {
        if (!members.isEmpty() && !dissolved) {
            starter.startMissing(this::count);
        }
    }

    /** No answer may show a state that the log does not hold, whichever request caused it. */
    void whenDurable(Consumer<ErrorCode> then) {
        List<GroupRecord> changes = starter.takeChanges();
        if (changes.isEmpty() && touched.isEmpty() && epoch.equals(savedEpoch)) {
            host.whenSaved(then);
            return;
        }
        for (String id : touched) {
            changes.add(new GroupRecord(
                    new ShareRecordKey.OfMember(host.groupId(), id),
                    find(id).map(member -> member.stored).orElse(null)));
        }
        changes.add(new GroupRecord(new ShareRecordKey.OfGroup(host.groupId()), epoch));
        boolean isNew = savedEpoch == null;
        touched.clear();
        savedEpoch = epoch;
        host.weighMembers();
        count();
        if (isNew) {
            Map<RecordKey, RecordValue> records = new LinkedHashMap<>();
            changes.forEach(change -> records.compute(change.key(), (key, none) -> change.value()));
            host.save(records, then);
        } else {
            host.amend(changes, then);
        }
    }

    void dissolve() {
        dissolved = true;
        starter.dissolve();
        count();
    }

    private void count() {
        var next = dissolved
                ? ShareGroupCounters.Counts.NONE
                : new ShareGroupCounters.Counts(1, members.size(), starter.missingCount());
        counters.replace(counted, next);
        counted = next;
    }

    private LiveShareMember register(String id, ShareMember stored) {
        var member = new LiveShareMember(id, stored);
        members.put(id, member);
        renewSession(member);
        return member;
    }

    private void changeMembership(String reason) {
        targetView = null;
        raiseEpoch();
        LOG.info("Share group {} enters epoch {}: {}", Quoting.quote(host.groupId()), epoch.number(), reason);
    }

    private void raiseEpoch() {
        epoch = new GroupEpoch(epoch.number() + 1, host.clock().wallMillis());
        if (targetView != null) {
            targetEpoch = epoch.number();
        }
    }

    /** Done when a member asks, so many changes in a row cost one assignment, and an idle group none. */
    @SuppressWarnings("ReferenceEquality") // A view never changes, and comparing contents would cost what this saves.
    private void retarget() {
        TopicsImage view = host.topics();
        if (view == targetView || !interval.isOver()) {
            return;
        }
        List<TopicMetadata> topics = members.values().stream()
                .flatMap(member -> member.stored.topics().stream())
                .distinct()
                .sorted()
                .flatMap(name -> view.named(name).stream())
                .toList();
        if (targetView == null || !topics.equals(targetTopics)) {
            interval.start();
            starter.forget(id -> view.withId(id).isEmpty());
            starter.follow(topics);
            assign(topics);
            host.weighMembers();
            count();
        }
        targetView = view;
        targetTopics = topics;
        targetEpoch = epoch.number();
    }

    private void assign(List<TopicMetadata> topics) {
        Map<String, List<LiveShareMember>> subscribers = new HashMap<>();
        Map<LiveShareMember, Map<Uuid, BitSet>> before = new HashMap<>();
        Map<LiveShareMember, List<TopicIdPartition>> after = new LinkedHashMap<>();
        for (LiveShareMember member : members.values()) {
            member.stored
                    .topics()
                    .forEach(name -> subscribers
                            .computeIfAbsent(name, first -> new ArrayList<>())
                            .add(member));
            before.put(member, indexesByTopic(member.target));
            after.put(member, new ArrayList<>());
        }
        for (TopicMetadata topic : topics) {
            List<LiveShareMember> readers = requireNonNull(subscribers.get(topic.name()));
            List<BitSet> shares = ShareAssignor.assign(
                    topic.partitionCount(),
                    readers.stream()
                            .map(member -> requireNonNull(before.get(member)).getOrDefault(topic.id(), new BitSet()))
                            .toList());
            for (int i = 0; i < readers.size(); i++) {
                List<TopicIdPartition> target = requireNonNull(after.get(readers.get(i)));
                shares.get(i).stream().forEach(index -> target.add(new TopicIdPartition(topic.id(), index)));
            }
        }
        boolean changed = false;
        for (Map.Entry<LiveShareMember, List<TopicIdPartition>> entry : after.entrySet()) {
            var target = new PartitionSet(entry.getValue());
            if (!target.equals(entry.getKey().target)) {
                entry.getKey().target = target;
                changed = true;
            }
        }
        if (changed) {
            counters.countAssignment();
        }
    }

    private static Map<Uuid, BitSet> indexesByTopic(PartitionSet partitions) {
        Map<Uuid, BitSet> indexes = new HashMap<>();
        partitions
                .list()
                .forEach(partition -> indexes.computeIfAbsent(partition.topicId(), id -> new BitSet())
                        .set(partition.index()));
        return indexes;
    }
}
