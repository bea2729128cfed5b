package io.rookery.controller.state;

import io.rookery.protocol.ErrorCode;
import io.rookery.registry.topics.LeaderEligibility;
import io.rookery.registry.topics.PartitionState;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.function.IntPredicate;

/** A leader's request for a new ISR, with the epochs of the state that it builds on. */
public record IsrChangeRequest(
        int leaderId, int leaderEpoch, int partitionEpoch, List<Integer> isr, boolean recovering) {
    /** {@link ErrorCode#NONE} if the proposal may be stored, or is in force already. */
    public ErrorCode check(PartitionState current, IntPredicate mayJoin) {
        if (leaderEpoch > current.leaderEpoch() || partitionEpoch > current.partitionEpoch()) {
            // Only a later controller can have told the leader of these epochs.
            return ErrorCode.NOT_CONTROLLER;
        }
        if (leaderEpoch < current.leaderEpoch()) {
            return ErrorCode.FENCED_LEADER_EPOCH;
        }
        if (leaderId != current.leader()) {
            return ErrorCode.INVALID_REQUEST;
        }
        if (isInForce(current)) {
            return ErrorCode.NONE;
        }
        if (partitionEpoch < current.partitionEpoch()) {
            return ErrorCode.INVALID_UPDATE_VERSION;
        }
        boolean wellFormed = isr.contains(leaderId) && new HashSet<>(isr).size() == isr.size();
        if (!wellFormed || (recovering && (isr.size() > 1 || !current.recovering()))) {
            return ErrorCode.INVALID_REQUEST;
        }
        boolean eligible = isr.stream().allMatch(member -> current.isr().contains(member) || mayJoin.test(member));
        return eligible ? ErrorCode.NONE : ErrorCode.INELIGIBLE_REPLICA;
    }

    /** The state to store; empty if the proposal is refused, or repeats one that has been stored. */
    public Optional<PartitionState> next(
            PartitionState current, IntPredicate mayJoin, ReplicaLogFacts logFacts, int controllerEpoch) {
        if (check(current, mayJoin) != ErrorCode.NONE || isInForce(current)) {
            return Optional.empty();
        }
        List<Integer> joining =
                isr.stream().filter(member -> !current.isr().contains(member)).toList();
        LeaderEligibility former = current.eligibility();
        return Optional.of(new PartitionState(
                leaderId,
                leaderEpoch,
                isr,
                recovering,
                controllerEpoch,
                partitionEpoch + 1,
                logFacts.eligibility(former.holders(), isr, joining, former.minimumIsr())));
    }

    private boolean isInForce(PartitionState current) {
        return isr.equals(current.isr()) && recovering == current.recovering();
    }
}
