package io.rookery.controller.state;

import io.rookery.protocol.Impairment;
import io.rookery.registry.handover.ImpairedBroker;
import java.util.Collections;
import java.util.Comparator;
import java.util.EnumSet;
import java.util.HashMap;
import java.util.Map;
import java.util.Optional;
import java.util.Set;

/**
 * What keeps the live replicas of a partition from leading.
 *
 * @param reasons by broker, without those that are well
 * @param wellPeers for a broker that is slow or cut off, the brokers that were shown to be better off. Any other may
 *     have the same trouble, and so takes nothing over from it.
 */
public record ReplicaImpairments(Map<Integer, Set<Impairment>> reasons, Map<Integer, Set<Integer>> wellPeers) {
    public static final ReplicaImpairments NONE = new ReplicaImpairments(Map.of(), Map.of());

    public boolean isEmpty() {
        return reasons.isEmpty();
    }

    public Set<Impairment> of(int broker) {
        return reasons.getOrDefault(broker, Set.of());
    }

    public Optional<Impairment> worstOf(int broker) {
        return of(broker).isEmpty() ? Optional.empty() : Optional.of(Collections.max(of(broker)));
    }

    /** Whether the replica is to be out of the ISR, as far as the minimum allows. */
    public boolean keepsOutOfIsr(int broker) {
        return !isEmpty() && of(broker).stream().anyMatch(Impairment::leavesIsr);
    }

    ReplicaImpairments with(ImpairedBroker report) {
        Set<Impairment> own = EnumSet.of(report.reason());
        own.addAll(of(report.id()));
        var next = new ReplicaImpairments(new HashMap<>(reasons), new HashMap<>(wellPeers));
        next.reasons.put(report.id(), own);
        next.wellPeers.put(report.id(), report.wellPeers());
        return next;
    }

    /** Puts the best leader first. */
    Comparator<Integer> bySeverity() {
        return Comparator.comparingInt(
                broker -> worstOf(broker).map(Impairment::severity).orElse(0));
    }

    /** Whether the peer should lead in the broker's place. */
    boolean isBetter(int peer, int broker) {
        return bySeverity().compare(peer, broker) < 0 && isShownWell(peer, broker);
    }

    /** Among equally full disks nothing is gained by leaving, and one copy is lost. */
    boolean shouldLeaveIsr(int follower, int leader) {
        return keepsOutOfIsr(follower)
                && (isBetter(leader, follower) || (!keepsOutOfIsr(leader) && isShownWell(leader, follower)));
    }

    private boolean isShownWell(int peer, int broker) {
        Set<Integer> well = wellPeers.get(broker);
        return well == null || well.contains(peer);
    }
}
