package io.rookery.healing.plan;

import java.util.Comparator;
import java.util.Optional;
import java.util.stream.Stream;

/**
 * Gives replicas, or leaderships, to a broker that has less than three quarters of another's, until it is within a
 * twentieth. Only brokers that have something to give it count, so racks of different sizes cause no work.
 */
record CountGoal(Imbalance.Kind kind, DraftLayout draft, TrafficGoal traffic) implements BalanceGoal {
    private static final double FEW = 0.75;
    private static final double ENOUGH = 0.95;

    @Override
    public boolean isFarOff(DraftBroker broker) {
        return traffic.isCool(broker) && find(broker, FEW).isPresent();
    }

    @Override
    public boolean isMet(DraftBroker broker) {
        return givers(broker, ENOUGH).findAny().isEmpty();
    }

    @Override
    public Comparator<DraftBroker> worstFirst() {
        return Comparator.comparingInt(this::count);
    }

    @Override
    public Optional<ReplicaMove> find(DraftBroker broker) {
        return find(broker, ENOUGH);
    }

    @Override
    public String reason(ReplicaMove move) {
        return (isOfReplicas()
                        ? "broker %d has few replicas: %d, against %d on broker %d"
                        : "broker %d leads few partitions: %d, against %d on broker %d")
                .formatted(move.to().id, count(move.to()), count(move.from()), move.from().id);
    }

    private Optional<ReplicaMove> find(DraftBroker taker, double share) {
        if (!traffic.allows(taker, 0)) {
            return Optional.empty();
        }
        return givers(taker, share)
                .sorted(Comparator.comparingInt(this::count).reversed())
                .flatMap(giver -> (isOfReplicas() ? replica(giver, taker) : leadership(giver, taker))
                        .map(partition -> new ReplicaMove(partition, giver, taker)).stream())
                .findFirst();
    }

    private Stream<DraftBroker> givers(DraftBroker taker, double share) {
        return draft.receivers().stream()
                .filter(giver -> count(giver) - count(taker) >= 2 && count(taker) < share * count(giver));
    }

    /** The one with which the gaps in bytes, traffic and leaders close most nearly in step with that in replicas. */
    private Optional<Integer> replica(DraftBroker giver, DraftBroker taker) {
        int gap = giver.replicas - taker.replicas;
        return draft.allMovable(giver, taker)
                .filter(partition -> traffic.allows(taker, draft.trafficOn(partition, giver)))
                .boxed()
                .min(Comparator.comparingDouble(partition -> miss(draft.bytes(partition), giver.bytes, taker.bytes, gap)
                        + miss(draft.trafficOn(partition, giver), giver.traffic, taker.traffic, gap)
                        + miss(draft.isLedBy(partition, giver) ? 1 : 0, giver.leaders, taker.leaders, gap)));
    }

    private Optional<Integer> leadership(DraftBroker giver, DraftBroker taker) {
        int gap = giver.leaders - taker.leaders;
        return draft.ledAndFollowed(giver, taker)
                .filter(partition -> traffic.allows(taker, draft.trafficOfLeading(partition)))
                .boxed()
                .min(Comparator.comparingDouble(
                        partition -> miss(draft.trafficOfLeading(partition), giver.traffic, taker.traffic, gap)));
    }

    /** How far an amount is from an equal part of what the giver has more, relative to what both have. */
    private static double miss(long amount, long ofGiver, long ofTaker, int parts) {
        return Math.abs(amount - (double) (ofGiver - ofTaker) / parts) / (1 + ofGiver + ofTaker);
    }

    private int count(DraftBroker broker) {
        return isOfReplicas() ? broker.replicas : broker.leaders;
    }

    private boolean isOfReplicas() {
        return kind == Imbalance.Kind.FEW_REPLICAS;
    }
}
