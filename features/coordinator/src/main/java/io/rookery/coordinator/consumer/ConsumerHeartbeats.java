package io.rookery.coordinator.consumer;

import static java.util.Objects.requireNonNullElse;

import io.rookery.coordinator.GroupClient;
import io.rookery.coordinator.GroupConfig;
import io.rookery.coordinator.format.ConsumerMember;
import io.rookery.coordinator.format.ConsumerMember.Profile;
import io.rookery.coordinator.format.ConsumerMember.Subscription;
import io.rookery.coordinator.format.CurrentAssignment;
import io.rookery.coordinator.format.PartitionSet;
import io.rookery.coordinator.membership.GroupHost;
import io.rookery.coordinator.membership.GroupMembership;
import io.rookery.protocol.ApiException;
import io.rookery.protocol.ErrorCode;
import io.rookery.protocol.message.ConsumerGroupHeartbeatRequest;
import io.rookery.protocol.message.ConsumerGroupHeartbeatResponse;
import io.rookery.runtime.Quoting;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** Serves the members that speak KIP-848. A refusal is an ApiException, thrown before anything has changed. */
record ConsumerHeartbeats(GroupHost host, ConsumerGroupState group) {
    ConsumerGroupHeartbeatResponse answer(GroupClient client, ConsumerGroupHeartbeatRequest request) {
        return switch (request.memberEpoch()) {
            case HeartbeatRules.JOIN -> join(client, request);
            case HeartbeatRules.LEAVE, LiveMember.AWAY -> leave(request);
            default -> continueSession(client, request);
        };
    }

    private ConsumerGroupHeartbeatResponse join(GroupClient client, ConsumerGroupHeartbeatRequest request) {
        String id = request.memberId().isEmpty() ? host.newMemberId(client.id()) : request.memberId();
        LiveMember member = findOrAdd(id, client, request);
        group.update(member, described(member.stored, client, request));
        group.setVisibleTopics(member, client.visibleTopics());
        CurrentAssignment next = group.reconciliationOf(member).nextOnJoin(member.assignment(), PartitionSet.NONE);
        return advance(
                member,
                new CurrentAssignment(next.epoch(), HeartbeatRules.JOIN, next.assigned(), next.revoking()),
                true);
    }

    private LiveMember findOrAdd(String id, GroupClient client, ConsumerGroupHeartbeatRequest request) {
        Optional<LiveMember> same = group.members.find(id);
        if (same.isPresent()) {
            if (!Objects.equals(same.get().instanceId(), request.instanceId())) {
                throw refusal(ErrorCode.FENCED_INSTANCE_ID, id, "is in the group under another instance id");
            }
            return same.get();
        }
        Optional<LiveMember> predecessor = group.members.findInstance(request.instanceId());
        if (predecessor.isPresent()) {
            LiveMember old = predecessor.get();
            // A classic member stops without a word, so its successor cannot be made to wait for one.
            if (old.assignment().epoch() != LiveMember.AWAY && !old.isClassic()) {
                throw refusal(
                        ErrorCode.UNRELEASED_INSTANCE_ID,
                        old.id(),
                        "still has this instance id. Stop it, wait for its session to end, or set another"
                                + " group.instance.id");
            }
            return group.rename(old, id);
        }
        checkRoom(group.members.size(), host.config().consumer());
        var profile = new Profile(request.instanceId(), null, client.id(), client.host(), 0);
        return group.add(
                id,
                described(
                        new ConsumerMember(profile, Subscription.NONE, CurrentAssignment.NONE, null), client, request));
    }

    static void checkRoom(int size, GroupConfig.Consumer config) {
        if (size >= config.maxSize()) {
            throw new ApiException(
                    ErrorCode.GROUP_MAX_SIZE_REACHED,
                    "The group is full with " + size + " members. Stop one, or raise group.consumer.max.size.");
        }
    }

    private ConsumerGroupHeartbeatResponse continueSession(GroupClient client, ConsumerGroupHeartbeatRequest request) {
        LiveMember member = identify(request);
        CurrentAssignment assignment = member.assignment();
        PartitionSet owned = ownedBy(request);
        boolean missedAnswer = request.memberEpoch() != assignment.epoch();
        if (missedAnswer
                && (request.memberEpoch() != assignment.previousEpoch()
                        || owned == null
                        || !owned.minus(assignment.all()).isEmpty())) {
            throw refusal(
                    ErrorCode.FENCED_MEMBER_EPOCH,
                    member.id(),
                    "is in epoch %d, not %d. It must give up its partitions and join again"
                            .formatted(assignment.epoch(), request.memberEpoch()));
        }
        group.update(member, described(member.stored, client, request));
        group.setVisibleTopics(member, client.visibleTopics());
        Reconciliation reconciliation = group.reconciliationOf(member);
        CurrentAssignment next =
                member.isAtTarget(group.epoch().number()) ? assignment : reconciliation.next(assignment, owned);
        if (missedAnswer) {
            // This answer may be lost too.
            next = new CurrentAssignment(next.epoch(), request.memberEpoch(), next.assigned(), next.revoking());
        }
        return advance(member, next, missedAnswer || HeartbeatRules.isComplete(request));
    }

    private ConsumerGroupHeartbeatResponse advance(
            LiveMember member, CurrentAssignment next, boolean repeatAssignment) {
        CurrentAssignment before = member.assignment();
        group.update(member, member.stored.with(next));
        group.renewSession(member);
        if (next.revoking().isEmpty() || !next.revoking().equals(before.revoking())) {
            member.rebalanceDeadline = GroupMembership.NEVER;
        }
        if (!next.revoking().isEmpty()) {
            group.expectProgress(member);
        }
        var response = ConsumerGroupHeartbeatResponse.builder()
                .memberId(member.id())
                .memberEpoch(next.epoch())
                .heartbeatIntervalMs(group.heartbeatMillis());
        if (repeatAssignment || !next.assigned().equals(before.assigned())) {
            response.assignment(new ConsumerGroupHeartbeatResponse.Assignment(
                    next.assigned().byTopic(ConsumerGroupHeartbeatResponse.Topic::new)));
        }
        return response.build();
    }

    private ConsumerGroupHeartbeatResponse leave(ConsumerGroupHeartbeatRequest request) {
        LiveMember member = identify(request);
        if (request.memberEpoch() == LiveMember.AWAY) {
            var kept = new CurrentAssignment(
                    LiveMember.AWAY, LiveMember.AWAY, member.assignment().assigned(), PartitionSet.NONE);
            group.update(member, member.stored.with(kept));
            group.renewSession(member);
            member.rebalanceDeadline = GroupMembership.NEVER;
        } else {
            group.remove(member, "left");
        }
        return ConsumerGroupHeartbeatResponse.builder()
                .memberId(member.id())
                .memberEpoch(request.memberEpoch())
                .build();
    }

    private LiveMember identify(ConsumerGroupHeartbeatRequest request) {
        String id = request.memberId();
        ErrorCode error = group.members.identify(id, request.instanceId());
        if (error == ErrorCode.FENCED_INSTANCE_ID) {
            throw refusal(error, id, "has lost its instance id to another. Give each its own group.instance.id");
        }
        if (error != ErrorCode.NONE || group.members.get(id).isClassic()) {
            throw refusal(ErrorCode.UNKNOWN_MEMBER_ID, id, "is not in the group. It must join again");
        }
        return group.members.get(id);
    }

    /** The member with what the request changes. */
    private static ConsumerMember described(
            ConsumerMember old, GroupClient client, ConsumerGroupHeartbeatRequest request) {
        // After a join, nothing of an earlier incarnation's subscription may linger.
        boolean joins = request.memberEpoch() == HeartbeatRules.JOIN;
        Subscription subscription = joins ? Subscription.NONE : old.subscription();
        if (request.subscribedTopicNames() != null
                || request.subscribedTopicRegex() != null
                || request.serverAssignor() != null) {
            subscription = new Subscription(
                    requireNonNullElse(request.subscribedTopicNames(), subscription.topics()),
                    requireNonNullElse(request.subscribedTopicRegex(), subscription.pattern()),
                    request.serverAssignor() != null ? request.serverAssignor() : subscription.assignor());
        }
        var profile = new Profile(
                old.profile().instanceId(),
                request.rackId() != null || joins
                        ? request.rackId()
                        : old.profile().rackId(),
                client.id(),
                client.host(),
                request.rebalanceTimeoutMs() == HeartbeatRules.UNCHANGED
                        ? old.profile().rebalanceMillis()
                        : request.rebalanceTimeoutMs());
        return new ConsumerMember(profile, subscription, old.assignment(), null);
    }

    private static @Nullable PartitionSet ownedBy(ConsumerGroupHeartbeatRequest request) {
        List<ConsumerGroupHeartbeatRequest.Topic> topics = request.topicPartitions();
        return topics == null
                ? null
                : PartitionSet.union(topics.stream()
                        .map(topic -> PartitionSet.of(topic.topicId(), topic.partitions()))
                        .toList());
    }

    private static ApiException refusal(ErrorCode code, String memberId, String problem) {
        return new ApiException(code, "Member " + Quoting.quote(memberId) + " " + problem + ".");
    }
}
