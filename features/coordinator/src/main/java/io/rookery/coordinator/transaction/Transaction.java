package io.rookery.coordinator.transaction;

import io.rookery.coordinator.Producer;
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

    private static final class Held {
        final Command command;
        final Consumer<Outcome> reply;
        Timer deadline = Timer.NONE;

        Held(Command command, Consumer<Outcome> reply) {
            this.command = command;
            this.reply = reply;
        }
    }

    private final String id;
    private final Transactions home;
    private final List<Held> held = new ArrayList<>(0);
    private @Nullable TransactionState state;
    private int changesUnderWay;
    // While all of those changes add partitions, the last of them. Further additions build on it.
    private @Nullable TransactionState growing;
    private @Nullable CompletableFuture<?> markers;

    Transaction(String id, Transactions home) {
        this.id = id;
        this.home = home;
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
    void submit(Command command, Consumer<Outcome> reply) {
        if (!attempt(command, reply)) {
            var waiting = new Held(command, reply);
            held.add(waiting);
            waiting.deadline = home.term.after(MAX_HOLD_MILLIS, () -> {
                if (held.remove(waiting)) {
                    reply.accept(Outcome.refused(
                            home.isConfirmed()
                                    ? ErrorCode.CONCURRENT_TRANSACTIONS
                                    : ErrorCode.COORDINATOR_NOT_AVAILABLE));
                }
            });
        }
        forgetIfUnused();
    }

    /** Takes on a state that the log holds; null if the id is deleted. */
    void adopt(@Nullable TransactionState next) {
        home.shared.memory().add(TransactionMemory.weigh(id, next) - TransactionMemory.weigh(id, state));
        state = next;
        home.noteState(this, next);
        if (home.isConfirmed()) {
            sendMarkers();
        }
    }

    /** Acts on the loaded state. The markers of a decided transaction go again, since nothing says which arrived. */
    void resume() {
        sendMarkers();
        release();
    }

    /** The state changes only if the write is replicated. Should a failed one be in the log, the next overrides it. */
    void store(@Nullable TransactionState next, Consumer<Outcome> then) {
        changesUnderWay++;
        home.term.writer().write(List.of(new TransactionRecord(id, next)), outcome -> {
            if (outcome == ErrorCode.NONE) {
                adopt(next);
            }
            finishChange(outcome == ErrorCode.NONE ? Outcome.granted(next) : Outcome.refused(forClient(outcome)), then);
        });
    }

    void stop() {
        home.shared.memory().add(-TransactionMemory.weigh(id, state));
        if (markers != null) {
            markers.cancel(false);
        }
        for (Held waiting : held) {
            waiting.deadline.cancel();
            waiting.reply.accept(Outcome.refused(ErrorCode.NOT_COORDINATOR));
        }
        held.clear();
    }

    /** False if the request must wait. */
    private boolean attempt(Command command, Consumer<Outcome> reply) {
        Step step = decide(command);
        if (!home.shared.memory().admits(id, state, step)) {
            reply.accept(new Outcome(ErrorCode.POLICY_VIOLATION, null, TransactionMemory.FULL));
        } else if (step instanceof Step.Answer answer) {
            reply.accept(
                    answer.error() == ErrorCode.NONE
                            ? Outcome.granted(state)
                            : refusal(answer.error(), command.producer()));
        } else if (step instanceof Step.Store store) {
            growing = command instanceof Command.Add ? store.next() : null;
            store(store.next(), reply);
        } else if (step instanceof Step.StoreWithNewId store) {
            storeWithNewId(store, reply);
        } else if (step instanceof Step.EndFirst end) {
            store(end.next(), outcome -> {
                if (outcome.error() == ErrorCode.NONE) {
                    submit(command, reply);
                } else {
                    reply.accept(outcome);
                }
            });
        }
        return !step.equals(Step.WAIT);
    }

    private Outcome refusal(ErrorCode error, Producer asker) {
        return state != null && state.hasTimedOut(asker)
                ? new Outcome(error, null, describeTimeOut(state))
                : Outcome.refused(error);
    }

    String describeTimeOut(TransactionState aborted) {
        return "The transaction of %s was aborted after %d ms, and its limit is %d ms. Commit sooner, or raise the producer's transaction.timeout.ms."
                .formatted(Quoting.quote(id), aborted.ageMillis(), aborted.timeoutMillis());
    }

    private Step decide(Command command) {
        if (!home.isConfirmed()) {
            return Step.WAIT;
        }
        long nowMillis = home.shared.clock().wallMillis();
        if (!isChanging()) {
            return command.decide(state, nowMillis);
        }
        // The leaders of several partitions add theirs at the same moment, and those writes should share a batch.
        if (growing != null && (command instanceof Command.Add || command instanceof Command.Verify)) {
            Step onStored = command.decide(state, nowMillis);
            Step onLatest = onStored instanceof Step.Store ? command.decide(growing, nowMillis) : onStored;
            return onStored instanceof Step.Store && !(onLatest instanceof Step.Store) ? Step.WAIT : onLatest;
        }
        return Step.WAIT;
    }

    private void storeWithNewId(Step.StoreWithNewId step, Consumer<Outcome> reply) {
        changesUnderWay++;
        home.shared
                .producerIds()
                .get()
                .whenComplete((producerId, failure) -> home.term.mailbox().execute(() -> {
                    if (failure == null) {
                        changesUnderWay--;
                        store(step.next().apply(new Producer(producerId, (short) 0)), reply);
                    } else {
                        finishChange(Outcome.refused(ErrorCode.COORDINATOR_LOAD_IN_PROGRESS), reply);
                    }
                }));
    }

    private void finishChange(Outcome outcome, Consumer<Outcome> then) {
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
            Producer producer = ending.producer();
            var marker = new Marker(
                    producer.id(),
                    producer.epoch(),
                    home.term.writer().leaderEpoch(),
                    ending.status() == Status.PREPARE_COMMIT);
            // A stored state may name the coordinators' own topic, which holds no transaction and takes no marker.
            List<TopicPartition> partitions = ending.partitions().stream()
                    .filter(partition -> !partition.topic().equals(TransactionCoordinator.TOPIC))
                    .toList();
            markers = home.shared.markers().send(marker, ending.epochPerTransaction(), partitions);
            markers.thenRun(() -> home.term.run(() -> complete(ending)));
        }
    }

    /** Nobody waits for this to be written. If it is lost, so is all that followed, and the markers are sent again. */
    private void complete(TransactionState ending) {
        markers = null;
        adopt(ending.completed(home.shared.clock().wallMillis()));
        home.recordSoon(this);
        release();
    }

    private void release() {
        List<Held> waiting = List.copyOf(held);
        for (Held each : waiting) {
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
            home.forget(this);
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
