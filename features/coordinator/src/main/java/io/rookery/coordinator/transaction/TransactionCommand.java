package io.rookery.coordinator.transaction;

import io.rookery.coordinator.ProducerIdAndEpoch;
import io.rookery.protocol.ErrorCode;
import io.rookery.protocol.TopicPartition;
import java.util.List;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** A request about one transactional id, with the rules that decide it. */
sealed interface TransactionCommand {
    ProducerIdAndEpoch producer();

    /** The state is null for an unknown id. */
    TransactionStep decide(@Nullable TransactionState state, long nowMillis);

    /** The refusal for anybody but the id's present holder. */
    private static TransactionStep refuse(TransactionState state, ProducerIdAndEpoch requester) {
        boolean known = requester.id() == state.producer().id()
                || (requester.id() >= 0 && requester.id() == state.previous().id());
        return new TransactionStep.Answer(known ? ErrorCode.PRODUCER_FENCED : ErrorCode.INVALID_PRODUCER_ID_MAPPING);
    }

    private static boolean holds(TransactionState state, ProducerIdAndEpoch producer) {
        return producer.equals(state.producer()) && TransactionState.isUsable(producer.epoch());
    }

    /** Takes the id over if the producer is NONE, and otherwise gives its holder a new epoch. */
    record Init(ProducerIdAndEpoch producer, int timeoutMillis) implements TransactionCommand {
        @Override
        public TransactionStep decide(@Nullable TransactionState state, long nowMillis) {
            Function<ProducerIdAndEpoch, TransactionState> fresh =
                    next -> TransactionState.empty(next, producer, timeoutMillis, nowMillis);
            if (state == null) {
                return new TransactionStep.StoreWithNewId(fresh);
            }
            if (!producer.equals(ProducerIdAndEpoch.NONE) && !holds(state, producer)) {
                if (!producer.equals(state.previous())) {
                    return new TransactionStep.Answer(ErrorCode.PRODUCER_FENCED);
                }
                // The answer to its first try was lost.
                if (state.status() == TransactionStatus.EMPTY) {
                    return TransactionStep.GRANT;
                }
            }
            if (state.status().isOpen()) {
                return state.status().isEnding()
                        ? TransactionStep.WAIT
                        : new TransactionStep.EndFirst(state.fencing(producer, nowMillis));
            }
            return TransactionState.isUsable(state.raised().epoch())
                    ? new TransactionStep.Store(fresh.apply(state.raised()))
                    : new TransactionStep.StoreWithNewId(fresh);
        }
    }

    /** Puts partitions in the transaction, and begins it if need be. */
    record Add(ProducerIdAndEpoch producer, List<TopicPartition> partitions, boolean version2)
            implements TransactionCommand {
        @Override
        public TransactionStep decide(@Nullable TransactionState state, long nowMillis) {
            TransactionStep known = new Verify(producer).decide(state, nowMillis);
            if (state == null || !known.equals(TransactionStep.GRANT)) {
                return known;
            }
            boolean covered = state.status() == TransactionStatus.ONGOING
                    && state.partitions().containsAll(partitions);
            return covered
                    ? TransactionStep.GRANT
                    : new TransactionStep.Store(state.adding(partitions, version2, nowMillis));
        }
    }

    /** Is granted to the id's holder, so that its partitions can be looked up. */
    record Verify(ProducerIdAndEpoch producer) implements TransactionCommand {
        @Override
        public TransactionStep decide(@Nullable TransactionState state, long nowMillis) {
            if (state == null) {
                return new TransactionStep.Answer(ErrorCode.INVALID_PRODUCER_ID_MAPPING);
            }
            if (!holds(state, producer)) {
                return refuse(state, producer);
            }
            return state.status().isEnding() ? TransactionStep.WAIT : TransactionStep.GRANT;
        }
    }

    /** Aborts the transaction that began at that time, if it is still undecided. Its producer may take a new epoch. */
    record TimeOut(long startedMillis) implements TransactionCommand {
        @Override
        public ProducerIdAndEpoch producer() {
            return ProducerIdAndEpoch.NONE;
        }

        @Override
        public TransactionStep decide(@Nullable TransactionState state, long nowMillis) {
            return state != null
                            && state.status() == TransactionStatus.ONGOING
                            && state.startedMillis() == startedMillis
                    ? new TransactionStep.Store(state.fencing(state.producer(), nowMillis))
                    : new TransactionStep.Answer(ErrorCode.INVALID_TXN_STATE);
        }
    }

    /** Commits or aborts. In version 2 the epoch rises with it, so that nothing late can reach the next transaction. */
    record End(ProducerIdAndEpoch producer, boolean commit, boolean version2) implements TransactionCommand {
        private static final TransactionStep WRONG_STATE = new TransactionStep.Answer(ErrorCode.INVALID_TXN_STATE);

        @Override
        public TransactionStep decide(@Nullable TransactionState state, long nowMillis) {
            if (state == null) {
                return new TransactionStep.Answer(ErrorCode.INVALID_PRODUCER_ID_MAPPING);
            }
            if (holds(state, producer)) {
                return version2 ? endInNextEpoch(state, nowMillis) : endInSameEpoch(state, nowMillis);
            }
            boolean ended = version2
                    && producer.id() >= 0
                    && producer.equals(state.previous())
                    && state.status() != TransactionStatus.EMPTY;
            return ended ? repeat(state) : refuse(state, producer);
        }

        private TransactionStep endInSameEpoch(TransactionState state, long nowMillis) {
            if (state.status() == TransactionStatus.ONGOING) {
                return new TransactionStep.Store(state.ending(commit, false, nowMillis));
            }
            return state.status().isDecidedAs(commit) ? TransactionStep.GRANT : WRONG_STATE;
        }

        private TransactionStep endInNextEpoch(TransactionState state, long nowMillis) {
            if (state.status().isEnding()) {
                return TransactionStep.WAIT;
            }
            // A producer whose writes all failed cannot know that nothing began, so it may always abort.
            if (commit && state.status() != TransactionStatus.ONGOING) {
                return WRONG_STATE;
            }
            TransactionState next = state.ending(commit, true, nowMillis).heldBy(state.raised(), producer);
            return TransactionState.isUsable(next.producer().epoch())
                    ? new TransactionStep.Store(next)
                    : new TransactionStep.EndFirst(next);
        }

        private TransactionStep repeat(TransactionState state) {
            if (!state.status().isDecidedAs(commit)) {
                // Applications recover from being fenced, but take a wrong state for a bug of their own.
                return state.hasTimedOut(producer) ? refuse(state, producer) : WRONG_STATE;
            }
            if (TransactionState.isUsable(state.producer().epoch())) {
                return TransactionStep.GRANT;
            }
            // The epochs are used up, and the markers need the old id.
            return state.status().isEnding()
                    ? TransactionStep.WAIT
                    : new TransactionStep.StoreWithNewId(next -> state.heldBy(next, producer));
        }
    }
}
