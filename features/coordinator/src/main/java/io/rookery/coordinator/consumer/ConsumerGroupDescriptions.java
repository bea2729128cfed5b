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
record ConsumerGroupDescriptions(GroupHost host, ConsumerGroupState group) {
    private static final String STABLE = "Stable";
    private static final byte CLASSIC_MEMBER = 0;
    private static final byte CONSUMER_MEMBER = 1;

    boolean isStable() {
        return state().equals(STABLE);
    }

    ListGroupsResponse.Group summary() {
        return new ListGroupsResponse.Group(
                host.groupId(), ConsumerProtocol.TYPE, state(), ConsumerGroupType.INSTANCE.name());
    }

    ConsumerGroupDescribeResponse.Group inFull() {
        return ConsumerGroupDescribeResponse.Group.builder()
                .groupId(host.groupId())
                .groupState(state())
                .groupEpoch(group.epoch().number())
                .assignmentEpoch(group.targetEpoch())
                .assignorName(group.assignor())
                .members(group.members.all().stream().map(this::inFull).toList())
                .build();
    }

    /** For tools that know only classic groups, and only their states. */
    DescribeGroupsResponse.Group asClassic() {
        return DescribeGroupsResponse.Group.builder()
                .groupId(host.groupId())
                .groupState(group.members.isEmpty() || isStable() ? state() : "CompletingRebalance")
                .protocolType(ConsumerProtocol.TYPE)
                .protocolData(group.members.isEmpty() ? "" : group.assignor())
                .members(group.members.all().stream().map(this::asClassic).toList())
                .build();
    }

    private String state() {
        int epoch = group.epoch().number();
        if (group.members.isEmpty()) {
            return GroupMembership.EMPTY;
        }
        if (group.targetEpoch() < epoch) {
            return "Assigning";
        }
        return group.members.all().stream().allMatch(member -> member.isAtTarget(epoch)) ? STABLE : "Reconciling";
    }

    private ConsumerGroupDescribeResponse.Member inFull(LiveMember member) {
        ConsumerMember.Profile profile = member.stored.profile();
        ConsumerMember.Subscription subscription = member.stored.subscription();
        return ConsumerGroupDescribeResponse.Member.builder()
                .memberId(member.id())
                .instanceId(profile.instanceId())
                .rackId(profile.rackId())
                .memberEpoch(member.assignment().epoch())
                .clientId(profile.clientId())
                .clientHost(profile.clientHost())
                .subscribedTopicNames(subscription.topics())
                .subscribedTopicRegex(subscription.pattern().isEmpty() ? null : subscription.pattern())
                .assignment(named(member.assignment().assigned()))
                .targetAssignment(named(member.target))
                .memberType(member.isClassic() ? CLASSIC_MEMBER : CONSUMER_MEMBER)
                .build();
    }

    private DescribeGroupsResponse.Member asClassic(LiveMember member) {
        ConsumerMember.Profile profile = member.stored.profile();
        return new DescribeGroupsResponse.Member(
                member.id(),
                profile.instanceId(),
                profile.clientId(),
                profile.clientHost(),
                ConsumerProtocol.subscription(member.stored.subscription().topics()),
                ConsumerProtocol.assignment(member.assignment().assigned(), host.topics()));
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
