package io.rookery.protocol;

import java.util.Collection;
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

    /**
     * Whether a partition can do without a broker's replica: the other members of its ISR are at least the minimum.
     *
     * @param isr with or without the broker. Leave out the members that are known to be dead.
     */
    public static boolean isMetWithout(int broker, Collection<Integer> isr, int minimum) {
        return isr.stream().filter(member -> member != broker).count() >= minimum;
    }
}
