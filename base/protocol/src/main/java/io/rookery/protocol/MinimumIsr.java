package io.rookery.protocol;

import java.util.OptionalInt;

/**
 * The setting {@code min.insync.replicas}, whose default depends on the partition. Leaders, the controller and the
 * tools must all come to the same number.
 *
 * @param configured empty if nobody has set it
 */
public record MinimumIsr(OptionalInt configured) {
    public static final MinimumIsr DEFAULT = new MinimumIsr(OptionalInt.empty());

    public static MinimumIsr of(int configured) {
        return new MinimumIsr(OptionalInt.of(configured));
    }

    /**
     * The fewest in-sync replicas with which a partition takes acks=all writes. By default, that is two copies
     * wherever it still lets one broker be down.
     *
     * @param replicas without those that a reassignment is adding, which must not raise the bar while they fill
     */
    public int forReplicas(int replicas) {
        return Math.min(configured.orElse(replicas >= 3 ? 2 : 1), replicas);
    }
}
