package io.rookery.coordinator.consumer;

import io.rookery.coordinator.Client;
import io.rookery.coordinator.Topic;
import io.rookery.coordinator.format.ConsumerMember;
import io.rookery.coordinator.format.Holding;
import io.rookery.coordinator.format.Partitions;
import io.rookery.coordinator.membership.Membership;
import io.rookery.coordinator.membership.Roll;
import io.rookery.coordinator.membership.Weights;
import java.util.List;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/** A member of a KIP-848 group with what is not stored of it: its target and its deadlines. */
final class Seat implements Roll.Entry {
    /** The epoch of a static member that has left and is expected back. */
    static final int AWAY = -2;

    private final String id;
    // Changed only through the roster, which tracks who holds what.
    ConsumerMember member;
    Partitions target;
    /** Not stored: each heartbeat brings it, before the member is given anything. */
    Predicate<String> visibleTopics = Client.ALL_TOPICS;

    long sessionDeadline = Membership.NEVER;
    /** By when it must have given up partitions or, if it is a classic member, have joined or synced. */
    long rebalanceDeadline = Membership.NEVER;

    Seat(String id, ConsumerMember member) {
        this.id = id;
        this.member = member;
        this.target = member.holding().assigned();
    }

    @Override
    public String id() {
        return id;
    }

    @Override
    public @Nullable String instanceId() {
        return member.profile().instanceId();
    }

    Holding holding() {
        return member.holding();
    }

    long weight() {
        ConsumerMember.Profile profile = member.profile();
        ConsumerMember.Classic classic = member.classic();
        long partitions =
                (long) target.list().size() + holding().assigned().list().size();
        return Weights.MEMBER
                + Weights.of(id)
                + Weights.of(profile.instanceId())
                + Weights.of(profile.rackId())
                + Weights.of(profile.clientId())
                + Weights.of(member.subscription().pattern())
                + Weights.ofTopics(member.subscription().topics())
                + partitions * Weights.PARTITION
                + (classic == null ? 0 : Weights.ofProtocols(classic.protocols()));
    }

    /** Its subscription's topics, without those that only its pattern brings in and that it may not know of. */
    List<Topic> visibleOf(List<Topic> subscribed) {
        return visibleTopics.equals(Client.ALL_TOPICS)
                        || member.subscription().pattern().isEmpty()
                ? subscribed
                : subscribed.stream()
                        .filter(topic -> visibleTopics.test(topic.name())
                                || member.subscription().topics().contains(topic.name()))
                        .toList();
    }

    boolean isClassic() {
        return member.classic() != null;
    }

    boolean isAtTarget(int groupEpoch) {
        Holding holding = holding();
        return holding.epoch() == groupEpoch
                && holding.revoking().isEmpty()
                && holding.assigned().equals(target);
    }
}
