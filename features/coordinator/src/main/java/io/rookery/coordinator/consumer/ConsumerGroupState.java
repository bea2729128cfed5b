package io.rookery.coordinator.consumer;

import static java.util.Objects.requireNonNull;

import io.rookery.coordinator.TopicMetadata;
import io.rookery.coordinator.TopicsImage;
import io.rookery.coordinator.assignor.Assignor;
import io.rookery.coordinator.assignor.MemberSubscription;
import io.rookery.coordinator.format.ConsumerMember;
import io.rookery.coordinator.format.ConsumerMember.Subscription;
import io.rookery.coordinator.format.GroupEpoch;
import io.rookery.coordinator.format.GroupRecord;
import io.rookery.coordinator.format.PartitionSet;
import io.rookery.coordinator.format.RecordKey;
import io.rookery.coordinator.format.RecordValue;
import io.rookery.coordinator.format.TopicIdPartition;
import io.rookery.coordinator.membership.AssignmentInterval;
import io.rookery.coordinator.membership.GroupHost;
import io.rookery.coordinator.membership.GroupMembership;
import io.rookery.coordinator.membership.MemberIndex;
import io.rookery.protocol.ErrorCode;
import io.rookery.runtime.Quoting;
import io.rookery.settings.GroupSettings;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.function.Consumer;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** The state of a KIP-848 group: its epoch, its members, their targets, and who holds which partition. */
final class ConsumerGroupState {
    private static final Logger LOG = LoggerFactory.getLogger(ConsumerGroupState.class);

    final MemberIndex<LiveMember> members = new MemberIndex<>();

    private final GroupHost host;
    private final AssignmentInterval interval;
    private final Set<TopicIdPartition> held = new HashSet<>();
    private final SubscribedTopics subscribed = new SubscribedTopics();
    // The ids of the members that have come, changed or gone since the last save.
    private final Set<String> touched = new LinkedHashSet<>();
    private GroupEpoch epoch;
    private int targetEpoch;
    private int savedEpoch;
    // The log may still hold what this state was made from, such as a classic group, so its first save is whole.
    private boolean savedWhole;
    // What the targets were made from. The view is null while they are not to be trusted.
    private @Nullable TopicsImage targetView;
    private Map<Subscription, List<TopicMetadata>> targetTopics = Map.of();

    ConsumerGroupState(GroupHost host, GroupEpoch epoch, Map<String, ConsumerMember> storedMembers) {
        this.host = host;
        this.epoch = epoch;
        interval = new AssignmentInterval(host, GroupSettings.CONSUMER_ASSIGNMENT_INTERVAL_MS);
        targetEpoch = epoch.number();
        savedEpoch = epoch.number();
        storedMembers.forEach(this::register);
    }

    GroupEpoch epoch() {
        return epoch;
    }

    int targetEpoch() {
        return targetEpoch;
    }

    /** The one that most members ask for. */
    String assignor() {
        List<String> offered = host.config().consumer().assignors();
        List<@Nullable String> preferences = members.all().stream()
                .map(member -> member.stored.subscription().assignor())
                .toList();
        return Collections.max(offered, Comparator.comparingInt(name -> Collections.frequency(preferences, name)));
    }

    Map<Subscription, List<TopicMetadata>> topicsBySubscription() {
        return subscribed.resolve(
                members.all().stream()
                        .map(member -> member.stored.subscription())
                        .toList(),
                host.topics());
    }

    LiveMember add(String id, ConsumerMember stored) {
        raiseEpoch("member " + Quoting.quote(id) + " joined");
        touched.add(id);
        return register(id, stored);
    }

    /** Gives a static member's place, with its partitions, to its next incarnation. */
    LiveMember rename(LiveMember old, String id) {
        members.remove(old);
        LiveMember member = register(id, old.stored);
        member.target = old.target;
        touched.add(old.id());
        touched.add(id);
        return member;
    }

    void update(LiveMember member, ConsumerMember next) {
        ConsumerMember old = member.stored;
        if (next.equals(old)) {
            return;
        }
        old.assignment().all().list().forEach(held::remove);
        held.addAll(next.assignment().all().list());
        member.stored = next;
        touched.add(member.id());
        if (!next.subscription().equals(old.subscription())) {
            raiseEpoch("member " + Quoting.quote(member.id()) + " changed its subscription");
            // Its old target may hold topics that it no longer wants.
            interval.end();
        }
    }

    void setVisibleTopics(LiveMember member, Predicate<String> visibleTopics) {
        if (visibleTopics.equals(member.visibleTopics)) {
            return;
        }
        List<TopicMetadata> subscribedTopics = targetTopics.getOrDefault(member.stored.subscription(), List.of());
        List<TopicMetadata> before = member.visibleOf(subscribedTopics);
        member.visibleTopics = visibleTopics;
        if (!before.equals(member.visibleOf(subscribedTopics))) {
            targetView = null;
            interval.end();
        }
    }

    void remove(LiveMember member, String reason) {
        members.remove(member);
        touched.add(member.id());
        member.assignment().all().list().forEach(held::remove);
        raiseEpoch("member " + Quoting.quote(member.id()) + " " + reason);
        if (members.isEmpty()) {
            // No heartbeat will come to do it, and the old targets keep a view of the topics alive.
            targetTopics = topicsBySubscription();
            targetEpoch = epoch.number();
            interval.end();
        }
    }

    /** The member's next step, after bringing the targets up to date. */
    Reconciliation reconciliationOf(LiveMember member) {
        retarget();
        return new Reconciliation(targetEpoch, member.target, held::contains);
    }

    /** While an assignment is put off, members are asked back for when it is due. */
    int heartbeatMillis() {
        int usual = host.settings().get(GroupSettings.CONSUMER_HEARTBEAT_INTERVAL_MS);
        return targetEpoch < epoch.number() ? interval.shorten(usual) : usual;
    }

    void renewSession(LiveMember member) {
        ConsumerMember.Classic classic = member.stored.classic();
        int sessionMillis = classic != null
                ? classic.sessionMillis()
                : host.settings().get(GroupSettings.CONSUMER_SESSION_TIMEOUT_MS);
        member.sessionDeadline = host.clock().monotonicMillis() + sessionMillis;
        host.wakeBy(member.sessionDeadline);
    }

    /** Starts the member's rebalance time-out, unless that is running. */
    void expectProgress(LiveMember member) {
        if (member.rebalanceDeadline == GroupMembership.NEVER) {
            member.rebalanceDeadline =
                    host.clock().monotonicMillis() + member.stored.profile().rebalanceMillis();
            host.wakeBy(member.rebalanceDeadline);
        }
    }

    /** No answer may show a state that the log does not hold, whichever request caused it. */
    void whenDurable(Consumer<ErrorCode> then) {
        if (touched.isEmpty() && savedEpoch == epoch.number()) {
            host.whenSaved(then);
            return;
        }
        List<GroupRecord> changes = takeChanges();
        if (savedWhole) {
            host.amend(changes, then);
            return;
        }
        savedWhole = true;
        Map<RecordKey, RecordValue> records = new LinkedHashMap<>();
        members.all()
                .forEach(member ->
                        records.put(new RecordKey.ConsumerGroupMember(host.groupId(), member.id()), member.stored));
        records.put(new RecordKey.ConsumerGroupMetadata(host.groupId()), epoch);
        host.save(records, then);
    }

    private List<GroupRecord> takeChanges() {
        List<GroupRecord> changes = new ArrayList<>();
        for (String id : touched) {
            ConsumerMember stored =
                    members.find(id).map(member -> member.stored).orElse(null);
            changes.add(new GroupRecord(new RecordKey.ConsumerGroupMember(host.groupId(), id), stored));
        }
        changes.add(new GroupRecord(new RecordKey.ConsumerGroupMetadata(host.groupId()), epoch));
        touched.clear();
        savedEpoch = epoch.number();
        return changes;
    }

    private LiveMember register(String id, ConsumerMember stored) {
        var member = new LiveMember(id, stored);
        members.add(member);
        held.addAll(stored.assignment().all().list());
        renewSession(member);
        if (!stored.assignment().revoking().isEmpty()) {
            expectProgress(member);
        }
        return member;
    }

    private void raiseEpoch(String reason) {
        epoch = new GroupEpoch(epoch.number() + 1, host.clock().wallMillis());
        targetView = null;
        LOG.info("Group {} enters epoch {}: {}", Quoting.quote(host.groupId()), epoch.number(), reason);
    }

    /** Done when a member asks, so many changes in a row cost one assignment, and an idle group none. */
    @SuppressWarnings("ReferenceEquality") // A view never changes, and comparing contents would cost what this saves.
    private void retarget() {
        TopicsImage view = host.topics();
        // A classic member would pay for the wait with a second rebalance.
        if (view == targetView || (!interval.isOver() && members.all().stream().noneMatch(LiveMember::isClassic))) {
            return;
        }
        Map<Subscription, List<TopicMetadata>> topics = topicsBySubscription();
        if (targetView == null || !topics.equals(targetTopics)) {
            targetTopics = topics;
            interval.start();
            if (assign() && targetEpoch == epoch.number()) {
                raiseEpoch("the partitions to share out changed");
            }
        }
        targetView = view;
        targetEpoch = epoch.number();
    }

    /** False if every target stays as it is. */
    private boolean assign() {
        // By instance id first, so that a static member's range does not depend on its incarnation.
        List<LiveMember> ordered = members.all().stream()
                .sorted(Comparator.comparing(member -> Objects.requireNonNullElse(member.instanceId(), member.id())))
                .toList();
        List<MemberSubscription> subscribers = ordered.stream()
                .map(member -> new MemberSubscription(
                        member.visibleOf(requireNonNull(targetTopics.get(member.stored.subscription()))),
                        member.target))
                .toList();
        List<PartitionSet> targets = Assignor.named(assignor()).assign(subscribers);
        boolean changed = false;
        for (int i = 0; i < ordered.size(); i++) {
            changed |= !ordered.get(i).target.equals(targets.get(i));
            ordered.get(i).target = targets.get(i);
        }
        return changed;
    }
}
