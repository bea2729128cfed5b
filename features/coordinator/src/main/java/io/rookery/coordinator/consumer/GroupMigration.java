package io.rookery.coordinator.consumer;

import static java.util.Objects.requireNonNull;

import io.rookery.coordinator.TopicsImage;
import io.rookery.coordinator.classic.ClassicGroupExport;
import io.rookery.coordinator.classic.ProtocolVote;
import io.rookery.coordinator.format.ClassicSnapshot;
import io.rookery.coordinator.format.ConsumerMember;
import io.rookery.coordinator.format.ConsumerProtocol;
import io.rookery.coordinator.format.CurrentAssignment;
import io.rookery.coordinator.format.PartitionSet;
import io.rookery.coordinator.format.TopicIdPartition;
import io.rookery.protocol.ApiException;
import io.rookery.protocol.ErrorCode;
import io.rookery.protocol.TopicPartition;
import io.rookery.protocol.message.JoinGroupRequest.Protocol;
import io.rookery.runtime.Quoting;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;

/** Turns the members of one kind of group into those of the other. Each keeps its partitions. */
final class GroupMigration {
    private GroupMigration() {}

    /** Throws an ApiException if the broker could not go on assigning for these members. */
    static Map<String, ConsumerMember> fromClassic(ClassicGroupExport group, TopicsImage topics) {
        if (!group.members().isEmpty() && !group.protocolType().equals(ConsumerProtocol.TYPE)) {
            throw unfit("its members are of type " + Quoting.quote(group.protocolType()) + ", not consumers");
        }
        Set<TopicIdPartition> taken = new HashSet<>();
        Map<String, PartitionSet> assigned = new HashMap<>();
        for (ClassicGroupExport.Member member : group.members()) {
            ConsumerProtocol.Assignment assignment = ConsumerProtocol.readAssignment(
                            member.stored().assignment())
                    .filter(readable -> !readable.hasUserData())
                    .orElseThrow(() -> unfit("its members use an assignor that sends data of its own"));
            assigned.put(
                    member.stored().id(), byId(assignment.partitions(), topics).where(taken::add));
        }
        Map<String, ConsumerMember> members = new LinkedHashMap<>();
        for (ClassicGroupExport.Member member : group.members()) {
            ClassicSnapshot.Member stored = member.stored();
            ConsumerProtocol.Request subscription = subscriptionOf(member.protocols())
                    .orElseThrow(() -> unfit("a member's subscription cannot be read"));
            // Between the two rounds of a cooperative rebalance, a member owns partitions that are assigned to nobody.
            PartitionSet revoking = byId(subscription.owned(), topics).where(taken::add);
            members.put(
                    stored.id(),
                    new ConsumerMember(
                            new ConsumerMember.Profile(
                                    stored.instanceId(),
                                    subscription.rackId(),
                                    stored.clientId(),
                                    stored.clientHost(),
                                    stored.rebalanceMillis()),
                            new ConsumerMember.Subscription(subscription.topics(), "", null),
                            new CurrentAssignment(
                                    group.generation(), 0, requireNonNull(assigned.get(stored.id())), revoking),
                            new ConsumerMember.Classic(stored.sessionMillis(), member.protocols())));
        }
        return members;
    }

    /** For a group whose members are all classic and in its epoch. Having no leader, the result rebalances. */
    static ClassicSnapshot toClassic(ConsumerGroupState group, TopicsImage topics, long wallMillis) {
        List<List<Protocol>> offers = group.members.all().stream()
                .map(live -> requireNonNull(live.stored.classic()).protocols())
                .toList();
        String protocol = ProtocolVote.winner(offers).orElseThrow();
        List<ClassicSnapshot.Member> members = group.members.all().stream()
                .map(live -> toClassic(live, protocol, topics))
                .toList();
        return new ClassicSnapshot(ConsumerProtocol.TYPE, group.epoch().number(), protocol, null, wallMillis, members);
    }

    /** A consumer sends the same topics and partitions with each of its protocols. */
    static Optional<ConsumerProtocol.Request> subscriptionOf(List<Protocol> protocols) {
        return ConsumerProtocol.readRequest(protocols.get(0).metadata());
    }

    /** Partitions of topics that no longer exist are left out. */
    static PartitionSet byId(List<TopicPartition> partitions, TopicsImage topics) {
        return new PartitionSet(partitions.stream()
                .flatMap(partition -> topics.named(partition.topic()).stream()
                        .map(topic -> new TopicIdPartition(topic.id(), partition.partition())))
                .toList());
    }

    private static ClassicSnapshot.Member toClassic(LiveMember live, String protocol, TopicsImage topics) {
        ConsumerMember.Profile profile = live.stored.profile();
        ConsumerMember.Classic classic = requireNonNull(live.stored.classic());
        Protocol offer = classic.protocols().stream()
                .filter(each -> each.name().equals(protocol))
                .findFirst()
                .orElseThrow();
        return new ClassicSnapshot.Member(
                live.id(),
                profile.instanceId(),
                profile.clientId(),
                profile.clientHost(),
                profile.rebalanceMillis(),
                classic.sessionMillis(),
                offer.metadata(),
                ConsumerProtocol.assignment(live.assignment().assigned(), topics));
    }

    private static ApiException unfit(String reason) {
        return new ApiException(
                ErrorCode.GROUP_ID_NOT_FOUND,
                "The classic group cannot take a member with group.protocol=consumer, because " + reason
                        + ". Stop its members first, or use another group id.");
    }
}
