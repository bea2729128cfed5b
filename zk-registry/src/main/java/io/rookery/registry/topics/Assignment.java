package io.rookery.registry.topics;

import java.util.List;

/** Where a partition lives, preferred leader first. During a reassignment, the replicas include both other lists. */
public record Assignment(List<Integer> replicas, List<Integer> adding, List<Integer> removing) {
    public static Assignment of(List<Integer> replicas) {
        return new Assignment(replicas, List.of(), List.of());
    }
}
