package io.rookery.coordinator.consumer;

import io.rookery.coordinator.format.ConsumerMember;
import io.rookery.coordinator.format.ConsumerProtocol;
import io.rookery.coordinator.format.PartitionSet;
import io.rookery.coordinator.membership.GroupHost;
import io.rookery.coordinator.membership.GroupMembership;
import io.rookery.protocol.message.ConsumerGroupDescribeResponse;
import io.rookery.protocol.message.DescribeGroupsResponse;
import io.rookery.protocol.message.ListGroupsResponse;
import java.util.Optional;

/** A KIP-848 group as tools see it. */
record ConsumerGroupDescriptions(GroupHost host, ConsumerGroupState roster) {
    private static final String STABLE = "Stable";
    private static final byte CLASSIC_MEMBER = 0;
    private static final byte CONSUMER_MEMBER = 1;

    boolean isStable() {
        return state().equals(STABLE);
    }

    ListGroupsResponse.Group summary() {
        return new ListGroupsResponse.Group(host.groupId(), ConsumerProtocol.TYPE, state(), "consumer");
    }

    ConsumerGroupDescribeResponse.Group inFull() {
        return ConsumerGroupDescribeResponse.Group.builder()
                .groupId(host.groupId())
                .groupState(state())
                .groupEpoch(roster.epoch().number())
                .assignmentEpoch(roster.targetEpoch())
                .assignorName(roster.assignor())
                .members(roster.seats.all().stream().map(this::inFull).toList())
                .build();
    }

    /** For tools that know only classic groups, and only their states. */
    DescribeGroupsResponse.Group asClassic() {
        return DescribeGroupsResponse.Group.builder()
                .groupId(host.groupId())
                .groupState(roster.seats.isEmpty() || isStable() ? state() : "CompletingRebalance")
                .protocolType(ConsumerProtocol.TYPE)
                .protocolData(roster.seats.isEmpty() ? "" : roster.assignor())
                .members(roster.seats.all().stream().map(this::asClassic).toList())
                .build();
    }

    private String state() {
        int epoch = roster.epoch().number();
        if (roster.seats.isEmpty()) {
            return GroupMembership.EMPTY;
        }
        if (roster.targetEpoch() < epoch) {
            return "Assigning";
        }
        return roster.seats.all().stream().allMatch(seat -> seat.isAtTarget(epoch)) ? STABLE : "Reconciling";
    }

    private ConsumerGroupDescribeResponse.Member inFull(LiveMember seat) {
        ConsumerMember.Profile profile = seat.member.profile();
        ConsumerMember.Subscription subscription = seat.member.subscription();
        return ConsumerGroupDescribeResponse.Member.builder()
                .memberId(seat.id())
                .instanceId(profile.instanceId())
                .rackId(profile.rackId())
                .memberEpoch(seat.holding().epoch())
                .clientId(profile.clientId())
                .clientHost(profile.clientHost())
                .subscribedTopicNames(subscription.topics())
                .subscribedTopicRegex(subscription.pattern().isEmpty() ? null : subscription.pattern())
                .assignment(named(seat.holding().assigned()))
                .targetAssignment(named(seat.target))
                .memberType(seat.isClassic() ? CLASSIC_MEMBER : CONSUMER_MEMBER)
                .build();
    }

    private DescribeGroupsResponse.Member asClassic(LiveMember seat) {
        ConsumerMember.Profile profile = seat.member.profile();
        return new DescribeGroupsResponse.Member(
                seat.id(),
                profile.instanceId(),
                profile.clientId(),
                profile.clientHost(),
                ConsumerProtocol.subscription(seat.member.subscription().topics()),
                ConsumerProtocol.assignment(seat.holding().assigned(), host.topics()));
    }

    private ConsumerGroupDescribeResponse.Assignment named(PartitionSet partitions) {
        return new ConsumerGroupDescribeResponse.Assignment(partitions
                .byTopic((id, indexes) -> host.topics()
                        .withId(id)
                        .map(topic -> new ConsumerGroupDescribeResponse.Topic(id, topic.name(), indexes)))
                .stream()
                .flatMap(Optional::stream)
                .toList());
    }
}
