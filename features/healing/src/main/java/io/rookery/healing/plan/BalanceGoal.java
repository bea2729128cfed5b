package io.rookery.healing.plan;

import java.util.Comparator;
import java.util.Optional;

/** One thing that the {@link StepPlanner} keeps even. Work starts far from the goal, and goes on until close to it. */
interface BalanceGoal {
    Imbalance.Kind kind();

    boolean isFarOff(DraftBroker broker);

    boolean isMet(DraftBroker broker);

    Comparator<DraftBroker> worstFirst();

    /** A step towards the goal that works against no more urgent one. */
    Optional<ReplicaMove> find(DraftBroker broker);

    /** A clause about the broker as it is before the step. */
    String reason(ReplicaMove move);
}
