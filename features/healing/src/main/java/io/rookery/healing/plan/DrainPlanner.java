package io.rookery.healing.plan;

import java.util.Comparator;
import java.util.List;
import java.util.Set;

/** Finds a new broker for each replica on the leaving ones: among those that have room for it. */
final class DrainPlanner {
    private final DraftLayout draft;
    private final Set<Integer> leaving;
    private final List<DraftBroker> staying;
    private final Destinations destinations;

    DrainPlanner(DraftLayout draft, Set<Integer> leaving) {
        this.draft = draft;
        this.leaving = leaving;
        this.staying =
                draft.receivers().stream().filter(broker -> !isLeaving(broker)).toList();
        this.destinations = new Destinations(draft);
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
        long bytes = draft.bytes(partition);
        return destinations
                .best(staying.stream().filter(broker -> bytes <= broker.roomForCopies), kept, bytes)
                .orElseThrow(() -> kept.containsAll(staying) ? tooFewBrokers(partition) : noRoom(partition));
    }

    private void chooseLeader(int partition) {
        List<DraftBroker> replicas = draft.replicas(partition);
        DraftBroker first = replicas.get(0);
        replicas.stream()
                .filter(draftBroker -> draftBroker.mayReceive && draftBroker.leaders < first.leaders - 1)
                .min(Comparator.comparingInt(draftBroker -> draftBroker.leaders))
                .ifPresent(draftBroker -> draft.prefer(partition, draftBroker));
    }

    private boolean isLeaving(DraftBroker draftBroker) {
        return leaving.contains(draftBroker.id);
    }

    private PlanRefusedException tooFewBrokers(int partition) {
        return new PlanRefusedException(
                "Cannot drain: %s has %s, but only %s would be left running and not drained. Nothing was reassigned. Add a broker first, or give the topic fewer replicas with 'rookery reassign start'."
                        .formatted(
                                draft.name(partition),
                                count(draft.replicas(partition).size(), "replica"),
                                count(staying.size(), "broker")));
    }

    private PlanRefusedException noRoom(int partition) {
        return new PlanRefusedException(
                "Cannot drain: each broker that could take %s would be left with less than a tenth of a disk free. Nothing was reassigned. Add a broker first, free some space, or lower the topics' retention."
                        .formatted(draft.name(partition)));
    }

    private static String count(int number, String noun) {
        return number + " " + noun + (number == 1 ? "" : "s");
    }
}
