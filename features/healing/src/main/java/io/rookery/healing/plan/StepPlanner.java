package io.rookery.healing.plan;

import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.BiPredicate;

/**
 * Plans the next few reassignments for a cluster that balances itself. Unlike {@link ReassignmentPlanner#rebalance}, it
 * starts work only on what is far from even. Each step serves one goal and sets back no more urgent one, so under steady
 * load the steps come to an end.
 */
public final class StepPlanner {
    /** One reassignment, and a clause that says why. */
    public record Step(PlannedReassignment reassignment, Imbalance.Kind kind, String reason) {}

    /**
     * What to do next.
     *
     * @param begun what the next plan is to carry on with, although it may no longer be far from even
     * @param beyondHelp the brokers that are hot or nearly full, if no step at all can be taken
     */
    public record Plan(List<Step> steps, Set<Imbalance> begun, List<Imbalance> beyondHelp) {}

    /**
     * What a plan keeps to.
     *
     * @param leastExcess the bytes a second above the mean below which no broker is hot
     * @param minFreePercent the share of a disk that no copy may touch
     */
    public record Limits(int mostSteps, long leastExcess, int minFreePercent) {}

    private final DraftLayout draft;
    private final int mostSteps;
    private final List<Step> steps = new ArrayList<>();

    private StepPlanner(DraftLayout draft, int mostSteps) {
        this.draft = draft;
        this.mostSteps = mostSteps;
    }

    /**
     * Every broker that holds replicas must be running. No partition is in two steps.
     *
     * @param begun from the previous plan
     * @param mayBeHot the brokers whose traffic has been high for long enough to start work on it
     */
    public static Plan next(ClusterLayout layout, Set<Imbalance> begun, Set<Integer> mayBeHot, Limits limits) {
        var draft = new DraftLayout(layout);
        draft.receivers().forEach(broker -> broker.keepFree(limits.minFreePercent()));
        return new StepPlanner(draft, limits.mostSteps()).plan(begun, mayBeHot, limits.leastExcess());
    }

    private Plan plan(Set<Imbalance> begun, Set<Integer> mayBeHot, long leastExcess) {
        var destinations = new Destinations(draft);
        var traffic = new TrafficGoal(draft, leastExcess, broker -> mayBeHot.contains(broker.id));
        var replicas = new CountGoal(Imbalance.Kind.FEW_REPLICAS, draft, traffic);
        List<BalanceGoal> goals = List.of(
                new DiskGoal(draft.ceiling(), new DiskRelief(draft, destinations)),
                traffic.whileFilling(broker -> isOpen(replicas, broker, begun)),
                replicas,
                new CountGoal(Imbalance.Kind.FEW_LEADERS, draft, traffic));
        Set<Imbalance> open = Set.copyOf(imbalances(goals, (goal, broker) -> isOpen(goal, broker, begun)));
        repairRacks(new RackRepair(draft, destinations));
        goals.forEach(goal -> pursue(goal, open));
        // A count is far off only if a step can mend it, so what remains without a step is hot or nearly full.
        return steps.isEmpty()
                ? new Plan(List.of(), Set.of(), imbalances(goals, BalanceGoal::isFarOff))
                : new Plan(List.copyOf(steps), open, List.of());
    }

    private static boolean isOpen(BalanceGoal goal, DraftBroker broker, Set<Imbalance> begun) {
        return (begun.contains(new Imbalance(goal.kind(), broker.id)) && !goal.isMet(broker)) || goal.isFarOff(broker);
    }

    private List<Imbalance> imbalances(List<BalanceGoal> goals, BiPredicate<BalanceGoal, DraftBroker> condition) {
        return goals.stream()
                .flatMap(goal -> draft.receivers().stream()
                        .filter(broker -> condition.test(goal, broker))
                        .map(broker -> new Imbalance(goal.kind(), broker.id)))
                .toList();
    }

    // The smallest go first, which makes the most partitions safe soonest.
    private void repairRacks(RackRepair racks) {
        for (int partition = 0; partition < draft.size() && steps.size() < mostSteps; partition++) {
            racks.find(partition)
                    .ifPresent(move -> take(
                            move,
                            Imbalance.Kind.CROWDED_RACK,
                            "the rack of broker %d has %d of its replicas, and that of broker %d has %d"
                                    .formatted(
                                            move.from().id,
                                            move.from().rack.count(move.partition()),
                                            move.to().id,
                                            move.to().rack.count(move.partition()))));
        }
    }

    private void pursue(BalanceGoal goal, Set<Imbalance> open) {
        List<DraftBroker> brokers = new ArrayList<>(draft.receivers());
        brokers.removeIf(broker -> !open.contains(new Imbalance(goal.kind(), broker.id)));
        while (!brokers.isEmpty() && steps.size() < mostSteps) {
            DraftBroker worst = brokers.stream().min(goal.worstFirst()).orElseThrow();
            Optional<ReplicaMove> move = goal.isMet(worst) ? Optional.empty() : goal.find(worst);
            move.ifPresentOrElse(found -> take(found, goal.kind(), goal.reason(found)), () -> brokers.remove(worst));
        }
    }

    private void take(ReplicaMove move, Imbalance.Kind kind, String reason) {
        move.applyTo(draft);
        draft.fix(move.partition());
        steps.add(new Step(draft.reassignment(move.partition()), kind, reason));
    }
}
