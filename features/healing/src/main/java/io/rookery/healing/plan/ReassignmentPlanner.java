package io.rookery.healing.plan;

import java.util.List;
import java.util.Set;
import java.util.SortedSet;

/** Plans drains and rebalances. No plan changes a partition's number of replicas, or fills a disk while it runs. */
public final class ReassignmentPlanner {
    private ReassignmentPlanner() {}

    /**
     * Replaces each replica on the leaving brokers, which may be down, and moves no other.
     *
     * @throws PlanRefusedException if too few brokers would remain, or they have too little room
     */
    public static List<PlannedReassignment> drain(ClusterLayout layout, Set<Integer> leaving) {
        var draft = new DraftLayout(layout);
        new DrainPlanner(draft, leaving).run();
        return draft.reassignments();
    }

    /**
     * Repairs rack spread, relieves full disks, and evens out replicas, traffic, bytes and preferred leaders among the
     * brokers that are not drained. No partition is spread less evenly over racks than it was. A second plan on top
     * of the first is empty, unless it needs room on a disk that only the first has freed.
     *
     * @throws PlanRefusedException if a broker that holds replicas is down
     */
    public static List<PlannedReassignment> rebalance(ClusterLayout layout) {
        SortedSet<Integer> down = layout.down();
        if (!down.isEmpty()) {
            throw new PlanRefusedException(
                    "Cannot rebalance while broker %d is down. Start it, or move its replicas with 'rookery drain %1$d'."
                            .formatted(down.first()));
        }
        var draft = new DraftLayout(layout);
        new ReplicaBalance(draft).run();
        draft.restoreOrder();
        new LeaderBalance(draft).run();
        TrafficBalance.ofLeaders(draft).run();
        return draft.reassignments();
    }
}
