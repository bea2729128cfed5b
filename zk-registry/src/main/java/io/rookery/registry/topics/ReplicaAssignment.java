package io.rookery.registry.topics;

import io.rookery.protocol.ReplicationFactor;
import java.util.List;
import java.util.stream.Stream;

/**
 * Where a partition lives, preferred leader first. During a reassignment, the replicas include both other lists.
 *
 * @param provisional whether nobody chose these replicas, and they are fewer than {@link ReplicationFactor#DEFAULT} only for
 *     want of brokers. The controller adds to such an assignment, and to no other.
 */
public record ReplicaAssignment(
        List<Integer> replicas, List<Integer> adding, List<Integer> removing, boolean provisional) {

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

    /** As it will be when its reassignment has ended. */
    public ReplicaAssignment finished() {
        return provisional ? byDefault(target()) : of(target());
    }

    private static List<Integer> without(List<Integer> brokers, List<Integer> unwanted) {
        return brokers.stream().filter(broker -> !unwanted.contains(broker)).toList();
    }
}
