package io.rookery.coordinator.transaction;

import io.rookery.coordinator.Producer;
import io.rookery.protocol.ErrorCode;
import io.rookery.protocol.TopicPartition;
import java.util.List;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** A request about one transactional id, with the rules that decide it. */
sealed interface Command {
    Producer producer();

    /** The state is null for an unknown id. */
    Step decide(@Nullable TransactionState state, long nowMillis);

    /** The refusal for anybody but the id's present holder. */
    private static Step refuse(TransactionState state, Producer stranger) {
        boolean known = stranger.id() == state.producer().id()
                || (stranger.id() >= 0 && stranger.id() == state.previous().id());
        return new Step.Answer(known ? ErrorCode.PRODUCER_FENCED : ErrorCode.INVALID_PRODUCER_ID_MAPPING);
    }

    private static boolean holds(TransactionState state, Producer producer) {
        return producer.equals(state.producer()) && TransactionState.isUsable(producer.epoch());
    }

    /** Takes the id over if the producer is NONE, and otherwise gives its holder a new epoch. */
    record Init(Producer producer, int timeoutMillis) implements Command {
        @Override
        public Step decide(@Nullable TransactionState state, long nowMillis) {
            Function<Producer, TransactionState> fresh =
                    next -> TransactionState.empty(next, producer, timeoutMillis, nowMillis);
            if (state == null) {
                return new Step.StoreWithNewId(fresh);
            }
            if (!producer.equals(Producer.NONE) && !holds(state, producer)) {
                if (!producer.equals(state.previous())) {
                    return new Step.Answer(ErrorCode.PRODUCER_FENCED);
                }
                // The answer to its first try was lost.
                if (state.status() == Status.EMPTY) {
                    return Step.GRANT;
                }
            }
            if (state.status().isOpen()) {
                return state.status().isEnding() ? Step.WAIT : new Step.EndFirst(state.fencing(producer, nowMillis));
            }
            return TransactionState.isUsable(state.raised().epoch())
                    ? new Step.Store(fresh.apply(state.raised()))
                    : new Step.StoreWithNewId(fresh);
        }
    }

    /** Puts partitions in the transaction, and begins it if need be. */
    record Add(Producer producer, List<TopicPartition> partitions, boolean version2) implements Command {
        @Override
        public Step decide(@Nullable TransactionState state, long nowMillis) {
            Step known = new Verify(producer).decide(state, nowMillis);
            if (state == null || !known.equals(Step.GRANT)) {
                return known;
            }
            boolean covered =
                    state.status() == Status.ONGOING && state.partitions().containsAll(partitions);
            return covered ? Step.GRANT : new Step.Store(state.adding(partitions, version2, nowMillis));
        }
    }

    /** Is granted to the id's holder, so that its partitions can be looked up. */
    record Verify(Producer producer) implements Command {
        @Override
        public Step decide(@Nullable TransactionState state, long nowMillis) {
            if (state == null) {
                return new Step.Answer(ErrorCode.INVALID_PRODUCER_ID_MAPPING);
            }
            if (!holds(state, producer)) {
                return refuse(state, producer);
            }
            return state.status().isEnding() ? Step.WAIT : Step.GRANT;
        }
    }

    /** Aborts the transaction that began at that time, if it is still undecided. Its producer may take a new epoch. */
    record TimeOut(long startedMillis) implements Command {
        @Override
        public Producer producer() {
            return Producer.NONE;
        }

        @Override
        public Step decide(@Nullable TransactionState state, long nowMillis) {
            return state != null && state.status() == Status.ONGOING && state.startedMillis() == startedMillis
                    ? new Step.Store(state.fencing(state.producer(), nowMillis))
                    : new Step.Answer(ErrorCode.INVALID_TXN_STATE);
        }
    }

    /** Commits or aborts. In version 2 the epoch rises with it, so that nothing late can reach the next transaction. */
    record End(Producer producer, boolean commit, boolean version2) implements Command {
        private static final Step WRONG_STATE = new Step.Answer(ErrorCode.INVALID_TXN_STATE);

        @Override
        public Step decide(@Nullable TransactionState state, long nowMillis) {
            if (state == null) {
                return new Step.Answer(ErrorCode.INVALID_PRODUCER_ID_MAPPING);
            }
            if (holds(state, producer)) {
                return version2 ? endInNextEpoch(state, nowMillis) : endInSameEpoch(state, nowMillis);
            }
            boolean ended = version2
                    && producer.id() >= 0
                    && producer.equals(state.previous())
                    && state.status() != Status.EMPTY;
            return ended ? repeat(state) : refuse(state, producer);
        }

        private Step endInSameEpoch(TransactionState state, long nowMillis) {
            if (state.status() == Status.ONGOING) {
                return new Step.Store(state.ending(commit, false, nowMillis));
            }
            return state.status().isDecidedAs(commit) ? Step.GRANT : WRONG_STATE;
        }

        private Step endInNextEpoch(TransactionState state, long nowMillis) {
            if (state.status().isEnding()) {
                return Step.WAIT;
            }
            // A producer whose writes all failed cannot know that nothing began, so it may always abort.
            if (commit && state.status() != Status.ONGOING) {
                return WRONG_STATE;
            }
            TransactionState next = state.ending(commit, true, nowMillis).heldBy(state.raised(), producer);
            return TransactionState.isUsable(next.producer().epoch()) ? new Step.Store(next) : new Step.EndFirst(next);
        }

        private Step repeat(TransactionState state) {
            if (!state.status().isDecidedAs(commit)) {
                // Applications recover from being fenced, but take a wrong state for a bug of their own.
                return state.hasTimedOut(producer) ? refuse(state, producer) : WRONG_STATE;
            }
            if (TransactionState.isUsable(state.producer().epoch())) {
                return Step.GRANT;
            }
            // The epochs are used up, and the markers need the old id.
            return state.status().isEnding()
                    ? Step.WAIT
                    : new Step.StoreWithNewId(next -> state.heldBy(next, producer));
        }
    }
}
