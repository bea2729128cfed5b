package io.rookery.healing.plan;

import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.stream.Stream;

/**
 * Cools a hot broker: by handing leaderships to its followers, and only if none can take one, by moving replicas. Its
 * levels lie apart, so that noise starts no work. A broker is hot at a quarter above the mean, and is cooled to a tenth
 * above it. Other goals begin to fill a broker that is a twentieth below the mean, and stop at a twentieth above it.
 */
final class TrafficGoal implements BalanceGoal {
    private static final double HOT = 0.25;
    private static final double COOLED = 0.10;
    private static final double RECEIVING = 0.05;

    private final DraftLayout draft;
    private final long leastExcess;
    private final long mean;
    private final Predicate<DraftBroker> mayBeHot;

    /** @param leastExcess the bytes a second above the mean below which no broker is hot */
    TrafficGoal(DraftLayout draft, long leastExcess, Predicate<DraftBroker> mayBeHot) {
        this.draft = draft;
        this.leastExcess = leastExcess;
        this.mayBeHot = mayBeHot;
        mean = meanOf(draft.receivers());
    }

    /**
     * A new broker lowers the mean, and so makes all others look hot. Cooling them would give it only their busiest
     * replicas, so while it is being filled a broker must stand out from the rest too.
     */
    TrafficGoal whileFilling(Predicate<DraftBroker> isFilling) {
        long usual =
                meanOf(draft.receivers().stream().filter(isFilling.negate()).toList());
        return new TrafficGoal(draft, leastExcess, mayBeHot.and(broker -> broker.traffic > level(usual, HOT)));
    }

    /** Whether a broker may be given this much more for the sake of a less urgent goal. */
    boolean allows(DraftBroker broker, long more) {
        return broker.traffic + more <= level(mean, RECEIVING);
    }

    /** Whether it has enough traffic to spare that such a goal may begin. */
    boolean isCool(DraftBroker broker) {
        return allows(broker, (long) (mean * COOLED));
    }

    @Override
    public Imbalance.Kind kind() {
        return Imbalance.Kind.HOT;
    }

    @Override
    public boolean isFarOff(DraftBroker broker) {
        return mayBeHot.test(broker) && excess(broker, HOT) > 0;
    }

    @Override
    public boolean isMet(DraftBroker broker) {
        return excess(broker, COOLED) <= 0;
    }

    @Override
    public Comparator<DraftBroker> worstFirst() {
        return Comparator.<DraftBroker>comparingLong(broker -> broker.traffic).reversed();
    }

    @Override
    public Optional<ReplicaMove> find(DraftBroker hot) {
        List<DraftBroker> cool = draft.receivers().stream()
                .filter(broker -> broker.traffic < mean)
                .sorted(Comparator.comparingLong(broker -> broker.traffic))
                .toList();
        long excess = excess(hot, COOLED);
        Function<Stream<ReplicaMove>, Optional<ReplicaMove>> best =
                moves -> moves.filter(move -> helps(move, excess)).max(Comparator.comparingLong(this::gain));
        return best.apply(cool.stream()
                        .flatMap(to -> draft.ledAndFollowed(hot, to).mapToObj(led -> new ReplicaMove(led, hot, to))))
                .or(() -> cool.stream()
                        .flatMap(to ->
                                best
                                        .apply(draft.allMovable(hot, to)
                                                .mapToObj(held -> new ReplicaMove(held, hot, to)))
                                        .stream())
                        .findFirst());
    }

    @Override
    public String reason(ReplicaMove move) {
        return "broker %d carries %d%% of the mean traffic"
                .formatted(move.from().id, 100 * move.from().traffic / Math.max(1, mean));
    }

    /** No placement brings a broker below its busiest partition, so that is its measure if it exceeds the mean. */
    private long excess(DraftBroker broker, double margin) {
        if (broker.traffic <= level(mean, margin)) {
            return 0;
        }
        long busiest = draft.held(broker)
                .mapToLong(partition -> draft.trafficOn(partition, broker))
                .max()
                .orElse(0);
        return broker.traffic - level(Math.max(mean, busiest), margin);
    }

    private long level(long base, double margin) {
        return base + (long) Math.max(base * margin, leastExcess * margin / HOT);
    }

    private boolean helps(ReplicaMove move, long excess) {
        DraftBroker hot = move.from();
        // If all its replicas were this quiet, moving them all would not be enough.
        boolean isNegligible = shift(move) < excess / hot.replicas;
        return !isNegligible
                && TrafficBalance.narrows(shift(move), hot.traffic - move.to().traffic)
                && !TrafficBalance.dominates(draft.trafficOn(move.partition(), hot), hot.traffic, mean)
                && (!copies(move) || TrafficBalance.paysBack(gain(move), draft.bytes(move.partition())));
    }

    /** How much less the hotter of the two carries afterwards. */
    private long gain(ReplicaMove move) {
        return Math.min(shift(move), move.from().traffic - move.to().traffic - shift(move));
    }

    private long shift(ReplicaMove move) {
        return copies(move) ? draft.trafficOn(move.partition(), move.from()) : draft.trafficOfLeading(move.partition());
    }

    private static long meanOf(List<DraftBroker> brokers) {
        return brokers.stream().mapToLong(broker -> broker.traffic).sum() / Math.max(1, brokers.size());
    }

    private static boolean copies(ReplicaMove move) {
        return !move.to().partitions.contains(move.partition());
    }
}
