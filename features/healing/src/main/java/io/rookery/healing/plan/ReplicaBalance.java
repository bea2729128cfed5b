package io.rookery.healing.plan;

import static java.util.Objects.requireNonNull;

import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/**
 * Decides which brokers hold each partition. In order of weight, it repairs rack spread, relieves full disks, and evens
 * out the numbers of replicas, their traffic and their bytes. Each step improves one of these and sets back none that
 * weighs more, so the steps come to an end. None depends on who leads, so choosing the leaders afterwards undoes none.
 */
final class ReplicaBalance {
    /** Brokers whose bytes differ by less than a tenth of the mean, or by less than this, count as even. */
    private static final long LEAST_TOLERANCE = 1 << 20;
    /** An exchange must shift at least one byte for this many that it copies. */
    private static final int MOST_COPIED_PER_BYTE_GAINED = 10;

    private interface Step {
        boolean narrow(DraftBroker fuller, DraftBroker emptier);
    }

    private final DraftLayout draft;
    private final List<DraftBroker> draftBrokers;
    private final TrafficBalance traffic;
    private final long tolerance;

    ReplicaBalance(DraftLayout draft) {
        this.draft = draft;
        this.draftBrokers = draft.receivers();
        this.traffic = TrafficBalance.ofReplicas(draft);
        double meanBytes = draftBrokers.stream()
                .mapToLong(draftBroker -> draftBroker.bytes)
                .average()
                .orElse(0);
        this.tolerance = Math.max(LEAST_TOLERANCE, (long) (meanBytes / 10));
    }

    void run() {
        Comparator<DraftBroker> byBytes = Comparator.comparingLong(draftBroker -> draftBroker.bytes);
        Comparator<DraftBroker> byReplicas = Comparator.<DraftBroker>comparingInt(draftBroker -> draftBroker.replicas)
                .thenComparing(byBytes);
        var destinations = new Destinations(draft);
        var racks = new RackRepair(draft, destinations);
        var disks = new DiskRelief(draft, destinations);
        boolean changed = true;
        while (changed) {
            changed = racks.run()
                    || disks.run()
                    || sweep(byReplicas, this::handOver)
                    || traffic.run()
                    || sweep(byBytes, this::exchange);
        }
    }

    /** Fills the emptiest broker from the fullest, again and again. A pair that is stuck waits for the next sweep. */
    private boolean sweep(Comparator<DraftBroker> load, Step step) {
        Map<DraftBroker, List<DraftBroker>> givers = new LinkedHashMap<>();
        draftBrokers.forEach(draftBroker -> givers.put(draftBroker, new ArrayList<>(draftBrokers)));
        boolean changed = false;
        while (!givers.isEmpty()) {
            DraftBroker emptier = Collections.min(givers.keySet(), load);
            List<DraftBroker> candidates = requireNonNull(givers.get(emptier));
            DraftBroker fuller = Collections.max(candidates, load);
            if (load.compare(fuller, emptier) <= 0) {
                givers.remove(emptier);
            } else if (step.narrow(fuller, emptier)) {
                changed = true;
            } else {
                candidates.remove(fuller);
            }
        }
        return changed;
    }

    /** Moves one replica, of a size that lets the gap in bytes close along with the gap in replicas. */
    private boolean handOver(DraftBroker fuller, DraftBroker emptier) {
        int replicaGap = fuller.replicas - emptier.replicas;
        int smallest = replicaGap < 2 ? PartitionBitSet.NONE : draft.movableAtLeast(fuller, emptier, 0);
        if (smallest == PartitionBitSet.NONE) {
            return false;
        }
        long byteGap = fuller.bytes - emptier.bytes;
        int chosen = smallest;
        if (byteGap > tolerance) {
            long share = byteGap / replicaGap;
            int above = draft.movableAtLeast(fuller, emptier, share);
            boolean fits = above != PartitionBitSet.NONE && draft.bytes(above) <= byteGap / 2;
            chosen = fits ? above : Math.max(smallest, draft.movableAtMost(fuller, emptier, share));
        }
        draft.moveReplica(chosen, fuller, emptier);
        return true;
    }

    /** Moves a large replica, and takes the smallest back unless the heavier broker has one to spare. */
    private boolean exchange(DraftBroker heavier, DraftBroker lighter) {
        long gap = heavier.bytes - lighter.bytes;
        if (gap <= tolerance) {
            return false;
        }
        boolean oneWay = heavier.replicas > lighter.replicas;
        int back = oneWay ? PartitionBitSet.NONE : draft.movableAtLeast(lighter, heavier, 0);
        if (!oneWay && back == PartitionBitSet.NONE) {
            return false;
        }
        long backBytes = oneWay ? 0 : draft.bytes(back);
        int below = draft.movableAtMost(heavier, lighter, backBytes + gap / 2);
        int forth = isWorthwhile(below, backBytes, gap)
                ? below
                : draft.movableAtLeast(heavier, lighter, backBytes + gap / 2);
        if (!isWorthwhile(forth, backBytes, gap)
                || !traffic.allows(
                        heavier, lighter, draft.trafficShare(forth) - (oneWay ? 0 : draft.trafficShare(back)))) {
            return false;
        }
        draft.moveReplica(forth, heavier, lighter);
        if (!oneWay) {
            draft.moveReplica(back, lighter, heavier);
        }
        return true;
    }

    private boolean isWorthwhile(int forth, long backBytes, long gap) {
        if (forth == PartitionBitSet.NONE) {
            return false;
        }
        long shifted = draft.bytes(forth) - backBytes;
        long gained = Math.min(shifted, gap - shifted);
        return gained > 0 && gained * MOST_COPIED_PER_BYTE_GAINED >= draft.bytes(forth) + backBytes;
    }
}
