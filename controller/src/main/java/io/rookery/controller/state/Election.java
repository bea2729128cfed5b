package io.rookery.controller.state;

import static io.rookery.registry.topics.PartitionState.NO_LEADER;
import static java.util.Objects.requireNonNull;

import io.rookery.protocol.Impairment;
import io.rookery.protocol.MinimumIsr;
import io.rookery.registry.topics.LeaderEligibility;
import io.rookery.registry.topics.PartitionState;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.IntFunction;
import java.util.function.Predicate;

/**
 * Decides a partition's leader and ISR from the phases of its replicas and what is known of their logs. One rule serves
 * every cause: a broker's death, return or shutdown, a failed disk, a new controller.
 */
public record Election(
        List<Integer> replicas,
        IntFunction<ReplicaPhase> phases,
        ReplicaLogFacts logFacts,
        ReplicaImpairments impairments,
        int controllerEpoch) {
    /** The state of a new partition; empty while none of its brokers can serve. */
    public Optional<PartitionState> first() {
        List<Integer> serving = those(replicas, ReplicaPhase::isServing);
        return serving.stream()
                .min(impairments.bySeverity())
                .map(leader ->
                        new PartitionState(leader, 0, serving, false, controllerEpoch, 0, afresh(leader, serving)));
    }

    /** For a partition whose state is lost. Any replica may hold what was committed, and none is trusted to, so the longest log will lead. */
    public PartitionState afterLoss(int leaderEpoch) {
        Map<Integer, Long> holders = new HashMap<>();
        replicas.forEach(broker -> holders.put(broker, 0L));
        return new PartitionState(
                NO_LEADER,
                leaderEpoch,
                replicas,
                false,
                controllerEpoch,
                0,
                new LeaderEligibility(1, Map.copyOf(holders)));
    }

    /** For a state that is known, and whose node has gone. Its partition epoch starts again, which brokers accept only in a new leader epoch. */
    public PartitionState recreate(PartitionState known) {
        return new PartitionState(
                known.leader(),
                nextEpoch(known),
                known.isr(),
                known.recovering(),
                controllerEpoch,
                0,
                known.eligibility());
    }

    /** The state that must replace the current one; empty if that is still right. */
    public Optional<PartitionState> next(PartitionState current, boolean allowUnclean) {
        List<Integer> inSync = trusted(current, current.isr(), ReplicaPhase::isServing);
        if (!inSync.isEmpty()) {
            return change(current, leaderAmong(inSync, current), inSync);
        }
        if (isLeaderLeaving(current)) {
            return change(current, current.leader(), List.of(current.leader()));
        }
        List<Integer> eligible = trusted(current, replicas, Election::isElectable);
        if (!eligible.isEmpty()) {
            // Even under the same leader the epoch must rise: it has forgotten that it led.
            List<Integer> members =
                    current.isr().stream().filter(eligible::contains).toList();
            List<Integer> isr = members.isEmpty() ? List.of(bestOf(eligible).orElseThrow()) : members;
            return Optional.of(successor(current, leaderAmong(isr, current), isr, List.of()));
        }
        Optional<Integer> best = longestLogAfterCrashes(current);
        if (best.isPresent()) {
            List<Integer> alone = List.of(best.get());
            return Optional.of(successor(current, best.get(), alone, alone));
        }
        if (allowUnclean && !present().isEmpty()) {
            return Optional.of(unclean(current));
        }
        // Kafka's controller could elect from an empty ISR only uncleanly, so the members stay in it.
        return change(current, NO_LEADER, current.isr());
    }

    /** As {@link #next}, but empty unless a member of the ISR can lead. */
    public Optional<PartitionState> fromIsr(PartitionState current) {
        List<Integer> inSync = trusted(current, current.isr(), ReplicaPhase::isServing);
        return inSync.isEmpty() ? Optional.empty() : change(current, leaderAmong(inSync, current), inSync);
    }

    /**
     * Takes the lead from an impaired replica if a better one has every committed record. Replicas that cannot keep up
     * also leave the ISR, as far as its minimum allows: below that, writes would stop at once.
     */
    public Optional<PartitionState> relieve(PartitionState current) {
        if (impairments.isEmpty()) {
            return Optional.empty();
        }
        List<Integer> inSync = trusted(current, current.isr(), ReplicaPhase::isServing);
        if (!inSync.contains(current.leader())) {
            return Optional.empty();
        }
        int leader = replacementOf(current.leader(), inSync).orElse(current.leader());
        if (leader == current.leader() && impairments.of(leader).stream().anyMatch(Impairment::stopsReplication)) {
            // It may have put its followers out of the ISR. They are complete if that has stopped the high watermark.
            Optional<Integer> holder = replacementOf(leader, trusted(current, replicas, ReplicaPhase::isServing));
            if (holder.isPresent()) {
                return Optional.of(successor(current, holder.get(), List.of(holder.get()), List.of()));
            }
        }
        List<Integer> isr = withoutImpaired(inSync, leader, minimumIsr(current, leader));
        return leader == current.leader() && isr.equals(inSync) ? Optional.empty() : change(current, leader, isr);
    }

    /** The worst leave first, and among equals the last. */
    private List<Integer> withoutImpaired(List<Integer> members, int leader, int minimum) {
        List<Integer> isr = new ArrayList<>(members);
        List<Integer> worstFirst = members.stream()
                .sorted(impairments
                        .bySeverity()
                        .thenComparingInt(members::indexOf)
                        .reversed())
                .toList();
        for (Integer member : worstFirst) {
            if (impairments.shouldLeaveIsr(member, leader) && MinimumIsr.isMetWithout(member, isr, minimum)) {
                isr.remove(member);
            }
        }
        return List.copyOf(isr);
    }

    /** Hands over to the first replica; empty if that leads already, is not in sync, or is impaired. */
    public Optional<PartitionState> preferred(PartitionState current) {
        return replicas.stream()
                .findFirst()
                .filter(trusted(current, current.isr(), ReplicaPhase::isServing)::contains)
                .filter(first -> impairments.of(first).isEmpty())
                .flatMap(first -> change(current, first, current.isr()));
    }

    /**
     * The state for a partition that is to have just these replicas, of which one must be in its ISR. The epoch always
     * rises, as a leader takes on other followers only with a new one.
     */
    public PartitionState confine(PartitionState current) {
        List<Integer> isr = current.isr().stream().filter(replicas::contains).toList();
        return successor(current, current.hasLeader() ? leaderAmong(isr, current) : NO_LEADER, isr, List.of());
    }

    /** The same leader and ISR in a new epoch, which voids every fetch and proposal that is on its way. */
    public PartitionState renew(PartitionState current) {
        return successor(current, current.leader(), current.isr(), List.of());
    }

    /** Whether the partition can have a leader now only at the risk of records that an absent replica has. */
    public boolean needsUnclean(PartitionState current) {
        return trusted(current, replicas, Election::isElectable).isEmpty()
                && !isLeaderLeaving(current)
                && !present().isEmpty()
                && !isComparable(current);
    }

    /** The replicas that were given every committed record, and are not there to lead. */
    public List<Integer> awaited(PartitionState current) {
        return those(holders(current), phase -> !isElectable(phase));
    }

    /** The replicas that have yet to say where their logs end, for a partition that waits for a leader. */
    public List<Integer> withoutLogEnd(PartitionState current) {
        return current.hasLeader()
                ? List.of()
                : present().stream()
                        .filter(broker -> !logFacts.logEnds().containsKey(broker))
                        .toList();
    }

    /** Each holder has crashed and may have lost a tail. If one of them has not, no other's log goes further. */
    private Optional<Integer> longestLogAfterCrashes(PartitionState current) {
        List<Integer> present = present();
        if (!isComparable(current)) {
            return Optional.empty();
        }
        if (present.size() == 1) {
            return Optional.of(present.get(0));
        }
        return logFacts.logEnds().keySet().containsAll(present) && !current.hasLeader()
                ? Optional.of(furthest(holders(current)))
                : Optional.empty();
    }

    // Any other replica may have a later epoch and still lack committed records, so it wins only by extending the best.
    private int furthest(List<Integer> candidates) {
        Map<Integer, LogEnd> ends = logFacts.logEnds();
        int best = LogEnd.furthest(candidates, ends);
        List<Integer> longer = present().stream()
                .filter(broker -> requireNonNull(ends.get(best)).isExtendedBy(requireNonNull(ends.get(broker))))
                .toList();
        return longer.isEmpty() ? best : LogEnd.furthest(longer, ends);
    }

    // Committed records may be lost. The survivor's log is now the truth, so it alone is in sync.
    private PartitionState unclean(PartitionState current) {
        List<Integer> holders = those(holders(current), Election::isElectable);
        List<Integer> candidates = holders.isEmpty() ? present() : holders;
        int survivor = logFacts.logEnds().keySet().containsAll(present()) ? furthest(candidates) : candidates.get(0);
        List<Integer> isr = List.of(survivor);
        return new PartitionState(
                survivor,
                nextEpoch(current),
                isr,
                true,
                controllerEpoch,
                current.partitionEpoch() + 1,
                afresh(survivor, isr));
    }

    private boolean isComparable(PartitionState current) {
        return !holders(current).isEmpty() && awaited(current).isEmpty();
    }

    private boolean isLeaderLeaving(PartitionState current) {
        return phases.apply(current.leader()) == ReplicaPhase.LEAVING && logFacts.trusts(current, current.leader());
    }

    private int leaderAmong(List<Integer> candidates, PartitionState current) {
        return candidates.contains(current.leader())
                ? current.leader()
                : bestOf(candidates).orElseThrow();
    }

    /** The least impaired, and among equals the first in the assignment. */
    private Optional<Integer> bestOf(List<Integer> candidates) {
        List<Integer> assigned = Brokers.those(replicas, candidates::contains);
        return assigned.isEmpty() ? Optional.empty() : Optional.of(Collections.min(assigned, impairments.bySeverity()));
    }

    private Optional<Integer> replacementOf(int leader, List<Integer> candidates) {
        return bestOf(candidates.stream()
                .filter(peer -> impairments.isBetter(peer, leader))
                .toList());
    }

    private Optional<PartitionState> change(PartitionState current, int leader, List<Integer> isr) {
        return leader == current.leader()
                        && isr.equals(current.isr())
                        && minimumIsr(current, leader) == current.eligibility().minimumIsr()
                ? Optional.empty()
                : Optional.of(successor(current, leader, isr, List.of()));
    }

    // The leader epoch rises even if only the ISR shrinks: Kafka's brokers ignore a state that does not raise it.
    private PartitionState successor(PartitionState current, int leader, List<Integer> isr, List<Integer> admitted) {
        Map<Integer, Long> holders = new HashMap<>(current.eligibility().holders());
        holders.keySet().retainAll(replicas);
        int minimum = minimumIsr(current, leader);
        return new PartitionState(
                leader,
                nextEpoch(current),
                isr,
                current.recovering(),
                controllerEpoch,
                current.partitionEpoch() + 1,
                logFacts.eligibility(holders, isr, admitted, minimum));
    }

    // After a state was lost, a log can be ahead of it.
    private int nextEpoch(PartitionState current) {
        int highest = current.leaderEpoch();
        for (LogEnd end : logFacts.logEnds().values()) {
            highest = Math.max(highest, end.epoch());
        }
        return highest + 1;
    }

    private LeaderEligibility afresh(int leader, List<Integer> isr) {
        return logFacts.eligibility(Map.of(), isr, isr, logFacts.minimumIsr().applyAsInt(leader));
    }

    private int minimumIsr(PartitionState current, int leader) {
        return leader == NO_LEADER
                ? current.eligibility().minimumIsr()
                : logFacts.minimumIsr().applyAsInt(leader);
    }

    private List<Integer> holders(PartitionState current) {
        return replicas.stream()
                .filter(current.eligibility().holders()::containsKey)
                .toList();
    }

    private List<Integer> present() {
        return those(replicas, Election::isElectable);
    }

    private List<Integer> trusted(PartitionState current, List<Integer> brokers, Predicate<ReplicaPhase> wanted) {
        return Brokers.those(brokers, broker -> wanted.test(phases.apply(broker)) && logFacts.trusts(current, broker));
    }

    private List<Integer> those(List<Integer> brokers, Predicate<ReplicaPhase> wanted) {
        return Brokers.those(brokers, broker -> wanted.test(phases.apply(broker)));
    }

    private static boolean isElectable(ReplicaPhase phase) {
        return phase.isServing() || phase == ReplicaPhase.RETURNING;
    }
}
