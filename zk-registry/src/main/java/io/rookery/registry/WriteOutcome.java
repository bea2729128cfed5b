package io.rookery.registry;

import java.util.List;

/**
 * How a write ended.
 *
 * @param refusedIndex the operation that was refused, or -1
 * @param versions for an applied write, the version that each operation gave its node; 0 unless it set a value
 */
public record WriteOutcome(Status status, int refusedIndex, List<Integer> versions) {
    /** Success, or the reason for a refusal. */
    public enum Status {
        APPLIED,
        NO_NODE,
        NODE_EXISTS,
        BAD_VERSION,
        NOT_EMPTY
    }

    public static WriteOutcome applied(List<Integer> versions) {
        return new WriteOutcome(Status.APPLIED, -1, versions);
    }

    public static WriteOutcome refused(Status status, int index) {
        return new WriteOutcome(status, index, List.of());
    }

    public boolean isApplied() {
        return status == Status.APPLIED;
    }

    /** For a write that has no reason to be refused. */
    public WriteOutcome orThrow(String path) {
        if (!isApplied()) {
            throw new RegistryException("ZooKeeper refused a write to " + path + ": " + status);
        }
        return this;
    }
}
