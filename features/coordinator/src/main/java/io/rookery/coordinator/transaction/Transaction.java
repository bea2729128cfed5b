package io.rookery.coordinator.transaction;

import io.rookery.coordinator.ProducerIdAndEpoch;
import io.rookery.protocol.ErrorCode;
import io.rookery.protocol.TopicPartition;
import io.rookery.protocol.records.Marker;
import io.rookery.runtime.Quoting;
import io.rookery.runtime.Timer;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** One transactional id: its state, the changes on their way to the log, and the requests that wait for them. */
final class Transaction {
    private static final Logger LOG = LoggerFactory.getLogger(Transaction.class);
    private static final int MAX_HOLD_MILLIS = 1000;

    private static final class WaitingCommand {
        final TransactionCommand command;
        final Consumer<TransactionResult> reply;
        Timer deadline = Timer.NONE;

        WaitingCommand(TransactionCommand command, Consumer<TransactionResult> reply) {
            this.command = command;
            this.reply = reply;
        }
    }

    private final String id;
    private final TransactionShard shard;
    private final List<WaitingCommand> held = new ArrayList<>(0);
    private @Nullable TransactionState state;
    private int changesUnderWay;
    // While all of those changes add partitions, the last of them. Further additions build on it.
    private @Nullable TransactionState growing;
    private @Nullable CompletableFuture<?> markers;

    Transaction(String id, TransactionShard shard) {
        this.id = id;
        this.shard = shard;
    }

    String id() {
        return id;
    }

    Optional<TransactionState> state() {
        return Optional.ofNullable(state);
    }

    boolean isChanging() {
        return changesUnderWay > 0;
    }

    /** A request that cannot be decided yet is held, since a client that is refused would back off. */
    void submit(TransactionCommand command, Consumer<TransactionResult> reply) {
        if (!attempt(command, reply)) {
            var waiting = new WaitingCommand(command, reply);
            held.add(waiting);
            waiting.deadline = shard.term.after(MAX_HOLD_MILLIS, () -> {
                if (held.remove(waiting)) {
                    reply.accept(TransactionResult.refused(
                            shard.isConfirmed()
                                    ? ErrorCode.CONCURRENT_TRANSACTIONS
                                    : ErrorCode.COORDINATOR_NOT_AVAILABLE));
                }
            });
        }
        forgetIfUnused();
    }

    /** Takes on a state that the log holds; null if the id is deleted. */
    void adopt(@Nullable TransactionState next) {
        shard.context.memory().add(TransactionMemory.weigh(id, next) - TransactionMemory.weigh(id, state));
        state = next;
        shard.noteState(this, next);
        if (shard.isConfirmed()) {
            sendMarkers();
        }
    }

    /** Acts on the loaded state. The markers of a decided transaction go again, since nothing says which arrived. */
    void resume() {
        sendMarkers();
        release();
    }

    /** The state changes only if the write is replicated. Should a failed one be in the log, the next overrides it. */
    void store(@Nullable TransactionState next, Consumer<TransactionResult> then) {
        changesUnderWay++;
        shard.term.writer().write(List.of(new TransactionRecord(id, next)), outcome -> {
            if (outcome == ErrorCode.NONE) {
                adopt(next);
            }
            finishChange(
                    outcome == ErrorCode.NONE
                            ? TransactionResult.granted(next)
                            : TransactionResult.refused(forClient(outcome)),
                    then);
        });
    }

    void stop() {
        shard.context.memory().add(-TransactionMemory.weigh(id, state));
        if (markers != null) {
            markers.cancel(false);
        }
        for (WaitingCommand waiting : held) {
            waiting.deadline.cancel();
            waiting.reply.accept(TransactionResult.refused(ErrorCode.NOT_COORDINATOR));
        }
        held.clear();
    }

    /** False if the request must wait. */
    private boolean attempt(TransactionCommand command, Consumer<TransactionResult> reply) {
        TransactionStep step = decide(command);
        if (!shard.context.memory().admits(id, state, step)) {
            reply.accept(new TransactionResult(ErrorCode.POLICY_VIOLATION, null, TransactionMemory.FULL));
        } else if (step instanceof TransactionStep.Answer answer) {
            reply.accept(
                    answer.error() == ErrorCode.NONE
                            ? TransactionResult.granted(state)
                            : refusal(answer.error(), command.producer()));
        } else if (step instanceof TransactionStep.Store store) {
            growing = command instanceof TransactionCommand.Add ? store.next() : null;
            store(store.next(), reply);
        } else if (step instanceof TransactionStep.StoreWithNewId store) {
            storeWithNewId(store, reply);
        } else if (step instanceof TransactionStep.EndFirst end) {
            store(end.next(), outcome -> {
                if (outcome.error() == ErrorCode.NONE) {
                    submit(command, reply);
                } else {
                    reply.accept(outcome);
                }
            });
        }
        return !step.equals(TransactionStep.WAIT);
    }

    private TransactionResult refusal(ErrorCode error, ProducerIdAndEpoch requester) {
        return state != null && state.hasTimedOut(requester)
                ? new TransactionResult(error, null, describeTimeOut(state))
                : TransactionResult.refused(error);
    }

    String describeTimeOut(TransactionState aborted) {
        return "The transaction of %s was aborted after %d ms, and its limit is %d ms. Commit sooner, or raise the producer's transaction.timeout.ms."
                .formatted(Quoting.quote(id), aborted.ageMillis(), aborted.timeoutMillis());
    }

    private TransactionStep decide(TransactionCommand command) {
        if (!shard.isConfirmed()) {
            return TransactionStep.WAIT;
        }
        long nowMillis = shard.context.clock().wallMillis();
        if (!isChanging()) {
            return command.decide(state, nowMillis);
        }
        // The leaders of several partitions add theirs at the same moment, and those writes should share a batch.
        if (growing != null
                && (command instanceof TransactionCommand.Add || command instanceof TransactionCommand.Verify)) {
            TransactionStep onStored = command.decide(state, nowMillis);
            TransactionStep onLatest =
                    onStored instanceof TransactionStep.Store ? command.decide(growing, nowMillis) : onStored;
            return onStored instanceof TransactionStep.Store && !(onLatest instanceof TransactionStep.Store)
                    ? TransactionStep.WAIT
                    : onLatest;
        }
        return TransactionStep.WAIT;
    }

    private void storeWithNewId(TransactionStep.StoreWithNewId step, Consumer<TransactionResult> reply) {
        changesUnderWay++;
        shard.context
                .producerIds()
                .get()
                .whenComplete((producerId, failure) -> shard.term.mailbox().execute(() -> {
                    if (failure == null) {
                        changesUnderWay--;
                        store(step.next().apply(new ProducerIdAndEpoch(producerId, (short) 0)), reply);
                    } else {
                        finishChange(TransactionResult.refused(ErrorCode.COORDINATOR_LOAD_IN_PROGRESS), reply);
                    }
                }));
    }

    private void finishChange(TransactionResult outcome, Consumer<TransactionResult> then) {
        changesUnderWay--;
        if (!isChanging()) {
            growing = null;
        }
        then.accept(outcome);
        release();
    }

    private void sendMarkers() {
        TransactionState ending = state;
        if (ending != null && ending.status().isEnding()) {
            ProducerIdAndEpoch producer = ending.producer();
            var marker = new Marker(
                    producer.id(),
                    producer.epoch(),
                    shard.term.writer().leaderEpoch(),
                    ending.status() == TransactionStatus.PREPARE_COMMIT);
            // A stored state may name the coordinators' own topic, which holds no transaction and takes no marker.
            List<TopicPartition> partitions = ending.partitions().stream()
                    .filter(partition -> !partition.topic().equals(TransactionCoordinator.TOPIC))
                    .toList();
            markers = shard.context.markers().send(marker, ending.epochPerTransaction(), partitions);
            markers.thenRun(() -> shard.term.run(() -> complete(ending)));
        }
    }

    /** Nobody waits for this to be written. If it is lost, so is all that followed, and the markers are sent again. */
    private void complete(TransactionState ending) {
        markers = null;
        adopt(ending.completed(shard.context.clock().wallMillis()));
        shard.recordSoon(this);
        release();
    }

    private void release() {
        List<WaitingCommand> waiting = List.copyOf(held);
        for (WaitingCommand each : waiting) {
            // A write that fails at once comes back here, and may have dealt with this request already.
            if (held.remove(each)) {
                if (attempt(each.command, each.reply)) {
                    each.deadline.cancel();
                } else {
                    held.add(each);
                }
            }
        }
        forgetIfUnused();
    }

    private void forgetIfUnused() {
        if (state == null && !isChanging() && held.isEmpty()) {
            shard.forget(this);
        }
    }

    private ErrorCode forClient(ErrorCode failure) {
        if (failure == ErrorCode.MESSAGE_TOO_LARGE) {
            LOG.warn(
                    "Transaction {} is too large to store. Raise max.message.bytes of __transaction_state",
                    Quoting.quote(id));
            return ErrorCode.UNKNOWN_SERVER_ERROR;
        }
        return failure == ErrorCode.REQUEST_TIMED_OUT ? ErrorCode.COORDINATOR_NOT_AVAILABLE : failure;
    }
}
