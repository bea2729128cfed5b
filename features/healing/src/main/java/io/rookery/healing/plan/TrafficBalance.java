package io.rookery.healing.plan;

import java.util.ArrayDeque;
import java.util.Comparator;
import java.util.Deque;
import java.util.List;
import java.util.stream.IntStream;

/**
 * Evens out traffic by exchanging busy replicas, or leaderships, for quiet ones, so that their numbers stay as even as
 * they were. Brokers are taken up only if they lie outside a band around the mean, and are then brought close to the
 * mean, so the next measurement finds nothing to do. Each pair that is taken up ends less far outside the band, so
 * the work comes to an end.
 */
final class TrafficBalance {
    /** Bytes a second. Brokers that are closer than this to the mean count as even, whatever the mean. */
    static final long LEAST_TOLERANCE = 1 << 20;

    private static final double TOLERANCE = 0.15;
    /** A copy must be paid back within this time by the traffic that it evens out. */
    private static final long PAYBACK_SECONDS = 30L * 24 * 3600;

    /** What is exchanged. */
    private enum Item {
        REPLICA,
        LEADERSHIP
    }

    private final DraftLayout draft;
    private final Item item;
    private final long mean;
    private final long tolerance;

    private TrafficBalance(DraftLayout draft, Item item) {
        this.draft = draft;
        this.item = item;
        mean = draft.receivers().stream().mapToLong(this::load).sum()
                / Math.max(1, draft.receivers().size());
        tolerance = Math.max(LEAST_TOLERANCE, (long) (mean * TOLERANCE));
    }

    static TrafficBalance ofReplicas(DraftLayout draft) {
        return new TrafficBalance(draft, Item.REPLICA);
    }

    static TrafficBalance ofLeaders(DraftLayout draft) {
        return new TrafficBalance(draft, Item.LEADERSHIP);
    }

    /** Whether a shift does more than turn the gap between two brokers round, which noise could ask to undo. */
    static boolean narrows(long shift, long gap) {
        return shift > 0 && 3 * shift <= 2 * gap;
    }

    static boolean paysBack(long gain, long bytesCopied) {
        return gain >= bytesCopied / PAYBACK_SECONDS;
    }

    /** Whether a partition would make any broker hot, and is most of what this one carries. It then stays there. */
    static boolean dominates(long partitionTraffic, long brokerTraffic, long mean) {
        return partitionTraffic > mean && 2 * partitionTraffic > brokerTraffic;
    }

    /** Tells whether it has changed anything. */
    boolean run() {
        boolean changed = false;
        while (sweep()) {
            changed = true;
        }
        return changed;
    }

    /** Whether another step, which shifts this much traffic, leaves the two no further outside the band. */
    boolean allows(DraftBroker from, DraftBroker to, long shift) {
        return gain(from, to, shift, tolerance) >= 0;
    }

    private boolean sweep() {
        List<DraftBroker> brokers = draft.receivers().stream()
                .sorted(Comparator.comparingLong(this::load))
                .toList();
        boolean changed = false;
        for (int index = brokers.size() - 1; index >= 0; index--) {
            DraftBroker hotter = brokers.get(index);
            for (DraftBroker cooler : brokers) {
                changed |= gain(hotter, cooler, 1, tolerance) > 0 && narrow(hotter, cooler);
            }
        }
        return changed;
    }

    /** Offers each of the hotter broker's items once, the busiest first. */
    private boolean narrow(DraftBroker hotter, DraftBroker cooler) {
        Deque<Integer> offered = quietestFirst(hotter, cooler);
        Deque<Integer> returned = quietestFirst(cooler, hotter);
        boolean changed = false;
        while (!offered.isEmpty()) {
            int forth = offered.removeLast();
            boolean oneWay = count(hotter) > count(cooler);
            while (!oneWay && !returned.isEmpty() && !fits(returned.getFirst(), hotter)) {
                returned.removeFirst();
            }
            if (!oneWay && returned.isEmpty()) {
                break;
            }
            long shift = weight(forth) - (oneWay ? 0 : weight(returned.getFirst()));
            long copied = copied(forth) + (oneWay ? 0 : copied(returned.getFirst()));
            if (fits(forth, cooler)
                    && !dominates(weight(forth), load(hotter), mean)
                    && isWorthwhile(hotter, cooler, shift, copied, changed ? tolerance / 4 : tolerance)) {
                new ReplicaMove(forth, hotter, cooler).applyTo(draft);
                if (!oneWay) {
                    new ReplicaMove(returned.removeFirst(), cooler, hotter).applyTo(draft);
                }
                changed = true;
            }
        }
        return changed;
    }

    private boolean isWorthwhile(DraftBroker hotter, DraftBroker cooler, long shift, long copied, long band) {
        // Until one of them has crossed the mean; or for as long as one lies outside the wide band.
        long gain = Math.max(
                gain(hotter, cooler, shift, tolerance),
                Math.min(gain(hotter, cooler, shift, band), gain(hotter, cooler, shift, 0)));
        return narrows(shift, load(hotter) - load(cooler)) && gain > 0 && paysBack(gain, copied);
    }

    private long gain(DraftBroker from, DraftBroker to, long shift, long band) {
        return outside(load(from), band)
                + outside(load(to), band)
                - outside(load(from) - shift, band)
                - outside(load(to) + shift, band);
    }

    private long outside(long load, long band) {
        return Math.max(0, Math.abs(load - mean) - band);
    }

    private Deque<Integer> quietestFirst(DraftBroker from, DraftBroker to) {
        IntStream partitions = item == Item.REPLICA ? draft.allMovable(from, to) : draft.ledAndFollowed(from, to);
        return new ArrayDeque<>(partitions
                .boxed()
                .sorted(Comparator.comparingLong(this::weight))
                .toList());
    }

    private long load(DraftBroker broker) {
        return item == Item.REPLICA ? broker.trafficShare : broker.traffic;
    }

    private int count(DraftBroker broker) {
        return item == Item.REPLICA ? broker.replicas : broker.leaders;
    }

    private long weight(int partition) {
        return item == Item.REPLICA ? draft.trafficShare(partition) : draft.trafficOfLeading(partition);
    }

    private long copied(int partition) {
        return item == Item.REPLICA ? draft.bytes(partition) : 0;
    }

    private boolean fits(int partition, DraftBroker to) {
        return item == Item.LEADERSHIP || draft.bytes(partition) <= to.room();
    }
}
