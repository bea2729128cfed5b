package io.rookery.healing.plan;

import java.util.Comparator;
import java.util.Optional;

/** Brings a nearly full disk down to the {@link DiskCeiling}. */
record DiskGoal(DiskCeiling ceiling, DiskRelief relief) implements BalanceGoal {
    @Override
    public Imbalance.Kind kind() {
        return Imbalance.Kind.NEARLY_FULL;
    }

    @Override
    public boolean isFarOff(DraftBroker broker) {
        return ceiling.isNearlyFull(broker);
    }

    @Override
    public boolean isMet(DraftBroker broker) {
        return broker.roomBelowCeiling >= 0;
    }

    @Override
    public Comparator<DraftBroker> worstFirst() {
        return Comparator.comparingDouble(ceiling::usedShare).reversed();
    }

    @Override
    public Optional<ReplicaMove> find(DraftBroker broker) {
        return relief.find(broker);
    }

    @Override
    public String reason(ReplicaMove move) {
        return "the disk of broker %d is %d%% full"
                .formatted(move.from().id, Math.round(100 * ceiling.usedShare(move.from())));
    }
}
