package io.rookery.healing.plan;

import java.util.Collections;
import java.util.Comparator;
import java.util.List;
import java.util.Set;
import java.util.stream.IntStream;

/** Finds a new broker for each replica on the leaving ones: in the partition's least used rack, the least loaded. */
final class DrainPlanner {
    private final DraftLayout draft;
    private final Set<Integer> leaving;
    private final List<DraftBroker> staying;
    /** What a replica weighs besides its bytes. Without it, one broker would get all the empty partitions. */
    private final long replicaWeight;

    DrainPlanner(DraftLayout draft, Set<Integer> leaving) {
        this.draft = draft;
        this.leaving = leaving;
        this.staying = draft.draftBrokers().stream()
                .filter(draftBroker -> draftBroker.running && !isLeaving(draftBroker))
                .toList();
        this.replicaWeight = 1
                + (long) IntStream.range(0, draft.size())
                        .mapToLong(draft::bytes)
                        .average()
                        .orElse(0);
    }

    void run() {
        // The largest go first, which leaves the small ones to fill the gaps.
        for (int partition = draft.size() - 1; partition >= 0; partition--) {
            List<DraftBroker> before = draft.replicas(partition);
            for (DraftBroker draftBroker : before) {
                if (isLeaving(draftBroker)) {
                    draft.moveReplica(partition, draftBroker, destination(partition));
                }
            }
            if (isLeaving(before.get(0))) {
                chooseLeader(partition);
            }
        }
    }

    private DraftBroker destination(int partition) {
        List<DraftBroker> kept = draft.replicas(partition).stream()
                .filter(draftBroker -> !isLeaving(draftBroker))
                .toList();
        List<Rack> racks = kept.stream().map(draftBroker -> draftBroker.rack).toList();
        return staying.stream()
                .filter(draftBroker -> !kept.contains(draftBroker))
                .min(Comparator.<DraftBroker>comparingInt(draftBroker -> Collections.frequency(racks, draftBroker.rack))
                        .thenComparingLong(draftBroker -> draftBroker.bytes + draftBroker.replicas * replicaWeight))
                .orElseThrow(() -> tooFewBrokers(partition));
    }

    private void chooseLeader(int partition) {
        List<DraftBroker> replicas = draft.replicas(partition);
        DraftBroker first = replicas.get(0);
        replicas.stream()
                .filter(draftBroker -> draftBroker.running && draftBroker.leaders < first.leaders - 1)
                .min(Comparator.comparingInt(draftBroker -> draftBroker.leaders))
                .ifPresent(draftBroker -> draft.prefer(partition, draftBroker));
    }

    private boolean isLeaving(DraftBroker draftBroker) {
        return leaving.contains(draftBroker.id);
    }

    private PlanRefusedException tooFewBrokers(int partition) {
        return new PlanRefusedException(
                "Cannot drain: %s has %s, but only %s would be left running. Nothing was reassigned. Add a broker first, or give the topic fewer replicas with 'rookery reassign start'."
                        .formatted(
                                draft.name(partition),
                                count(draft.replicas(partition).size(), "replica"),
                                count(staying.size(), "broker")));
    }

    private static String count(int number, String noun) {
        return number + " " + noun + (number == 1 ? "" : "s");
    }
}
