package io.rookery.registry.topics;

import io.rookery.protocol.ReplicationFactor;
import java.util.ArrayList;
import java.util.List;
import java.util.function.UnaryOperator;
import java.util.stream.Stream;

/**
 * Where a partition lives, preferred leader first. During a reassignment, the replicas include both other lists.
 *
 * @param provisional whether nobody chose these replicas, and they are fewer than {@link ReplicationFactor#DEFAULT} only for
 *     want of brokers. The controller adds to such an assignment, and to no other.
 * @param owner of the reassignment
 * @param throttle the bytes a second at which the reassignment copies, or {@link #NO_THROTTLE}. It is part of the
 *     assignment, so it begins and ends in the same writes as the reassignment.
 */
public record ReplicaAssignment(
        List<Integer> replicas,
        List<Integer> adding,
        List<Integer> removing,
        boolean provisional,
        ReassignmentOwner owner,
        long throttle) {
    public static final long NO_THROTTLE = 0;

    public ReplicaAssignment {
        if (adding.isEmpty() && removing.isEmpty()) {
            owner = ReassignmentOwner.REQUEST;
            throttle = NO_THROTTLE;
        }
    }

    public ReplicaAssignment(
            List<Integer> replicas, List<Integer> adding, List<Integer> removing, boolean provisional) {
        this(replicas, adding, removing, provisional, ReassignmentOwner.REQUEST, NO_THROTTLE);
    }

    public ReplicaAssignment(List<Integer> replicas, List<Integer> adding, List<Integer> removing) {
        this(replicas, adding, removing, false);
    }

    /** For replicas whose number nobody has chosen. */
    public static ReplicaAssignment byDefault(List<Integer> replicas) {
        return new ReplicaAssignment(replicas, List.of(), List.of(), replicas.size() < ReplicationFactor.DEFAULT);
    }

    public static ReplicaAssignment of(List<Integer> replicas) {
        return new ReplicaAssignment(replicas, List.of(), List.of());
    }

    /** Whether a partition may have these replicas: one or more different broker ids. */
    public static boolean isWellFormed(List<Integer> replicas) {
        return !replicas.isEmpty()
                && replicas.stream().filter(id -> id >= 0).distinct().count() == replicas.size();
    }

    public boolean isReassigning() {
        return !adding.isEmpty() || !removing.isEmpty();
    }

    /** The replicas from before the reassignment. The node has no room for their former order, so they are in the present one. */
    public List<Integer> origin() {
        return without(replicas, adding);
    }

    public List<Integer> target() {
        return without(replicas, removing);
    }

    /** A reassignment from the same origin. Replicas that only an earlier target had are left out. */
    public ReplicaAssignment reassigningTo(List<Integer> target) {
        List<Integer> origin = origin();
        List<Integer> removed = without(origin, target);
        return new ReplicaAssignment(
                Stream.concat(target.stream(), removed.stream()).toList(), without(target, origin), removed);
    }

    /** As {@link #reassigningTo}, for a target that nobody has chosen. */
    public ReplicaAssignment growingTo(List<Integer> target) {
        ReplicaAssignment next = reassigningTo(target);
        return new ReplicaAssignment(next.replicas, next.adding, next.removing, true);
    }

    public ReplicaAssignment throttledTo(long bytesPerSecond) {
        return new ReplicaAssignment(replicas, adding, removing, provisional, owner, bytesPerSecond);
    }

    /**
     * This step from the former assignment, as one that the controller takes by itself. Nobody has chosen its replicas, so
     * it stays provisional if it was. Each replica that is to leave keeps its place among those that stay, so that a
     * cancellation brings back the former preferred leader.
     */
    public ReplicaAssignment ownedBy(ReassignmentOwner next, ReplicaAssignment former) {
        List<Integer> order = former.origin();
        List<Integer> merged = new ArrayList<>(target());
        for (int leaving : removing) {
            int place = 0;
            while (place < merged.size()
                    && (!order.contains(leaving) || order.indexOf(merged.get(place)) < order.indexOf(leaving))) {
                place++;
            }
            merged.add(place, leaving);
        }
        return new ReplicaAssignment(List.copyOf(merged), adding, removing, former.provisional, next, throttle);
    }

    /** The replicas that only an earlier target had, and that stay until the partition can do without them. */
    public List<Integer> retained() {
        return adding.stream().filter(removing::contains).toList();
    }

    /** With these in place of the {@link #retained} replicas. Being in both lists, they are in neither origin nor target. */
    public ReplicaAssignment retaining(List<Integer> brokers) {
        List<Integer> former = retained();
        UnaryOperator<List<Integer>> replace = list ->
                Stream.concat(without(list, former).stream(), brokers.stream()).toList();
        return new ReplicaAssignment(
                replace.apply(replicas), replace.apply(adding), replace.apply(removing), provisional, owner, throttle);
    }

    /** As it will be when its reassignment has ended. */
    public ReplicaAssignment finished() {
        return provisional ? byDefault(target()) : of(target());
    }

    private static List<Integer> without(List<Integer> brokers, List<Integer> unwanted) {
        return brokers.stream().filter(broker -> !unwanted.contains(broker)).toList();
    }
}
