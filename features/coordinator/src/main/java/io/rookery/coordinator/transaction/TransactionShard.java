package io.rookery.coordinator.transaction;

import io.rookery.coordinator.shard.ShardState;
import io.rookery.coordinator.shard.ShardTerm;
import io.rookery.protocol.ErrorCode;
import io.rookery.runtime.Timer;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.BiConsumer;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** The transactional ids of one loaded partition, for one term, and what time does to them. */
final class TransactionShard implements ShardState {
    private static final Logger LOG = LoggerFactory.getLogger(TransactionShard.class);
    // A busy producer's next transaction makes the record needless, and would only queue behind it.
    private static final int COMPLETION_DELAY_MILLIS = 100;
    private static final int CONFIRMATION_PAUSE_MILLIS = 100;
    private static final long MIN_IDLE_MILLIS = 3_600_000;
    private static final int SHARE_FORGOTTEN_AT_ONCE = 8;
    // No producer can have the empty id, so deleting it changes nothing.
    private static final TransactionRecord NO_CHANGE = new TransactionRecord("", null);

    final ShardTerm term;
    final TransactionContext context;
    private final Map<String, Transaction> byId = new LinkedHashMap<>();
    // When each open transaction began. Metrics read it from another thread.
    private final Map<String, Long> openSince = new ConcurrentHashMap<>();
    private final Set<Transaction> completedInMemory = new LinkedHashSet<>();
    private boolean confirmed;
    private boolean recordsCompletions;
    private Timer timeoutCheck = Timer.NONE;
    private Timer expiryCheck = Timer.NONE;

    private TransactionShard(ShardTerm term, TransactionContext context) {
        this.term = term;
        this.context = context;
    }

    static TransactionShard resume(ShardTerm term, TransactionContext context, Map<String, TransactionState> loaded) {
        var transactions = new TransactionShard(term, context);
        loaded.forEach((id, state) -> transactions.findOrCreate(id).adopt(state));
        if (loaded.isEmpty()) {
            transactions.confirmed = true;
        } else {
            transactions.confirm();
        }
        transactions.check();
        transactions.planExpiry();
        return transactions;
    }

    /** Whether all that was loaded is known to be replicated. */
    boolean isConfirmed() {
        return confirmed;
    }

    Transaction findOrCreate(String id) {
        return byId.computeIfAbsent(id, same -> new Transaction(id, this));
    }

    Optional<TransactionState> stateOf(String id) {
        return Optional.ofNullable(byId.get(id)).flatMap(Transaction::state);
    }

    void forEach(BiConsumer<String, TransactionState> visit) {
        byId.forEach((id, transaction) -> transaction.state().ifPresent(state -> visit.accept(id, state)));
    }

    /** Any thread may ask. */
    Stream<Long> openSinceMillis() {
        return openSince.values().stream();
    }

    void noteState(Transaction transaction, @Nullable TransactionState state) {
        completedInMemory.remove(transaction);
        if (state != null && state.status().isOpen()) {
            openSince.put(transaction.id(), state.startedMillis());
        } else {
            openSince.remove(transaction.id());
        }
    }

    /** Writes the transaction's completion, unless a later state is written first. */
    void recordSoon(Transaction transaction) {
        completedInMemory.add(transaction);
        if (!recordsCompletions) {
            recordsCompletions = true;
            term.after(COMPLETION_DELAY_MILLIS, this::recordCompletions);
        }
    }

    void forget(Transaction transaction) {
        byId.remove(transaction.id(), transaction);
    }

    @Override
    public Optional<String> summary() {
        return byId.isEmpty()
                ? Optional.empty()
                : Optional.of(byId.size() + " transactional ids with " + openSince.size() + " open transactions");
    }

    @Override
    public void stop() {
        timeoutCheck.cancel();
        expiryCheck.cancel();
        byId.values().forEach(Transaction::stop);
    }

    /**
     * The end of the loaded log may be on this broker alone. Were a commit there acted on and then lost, the next
     * coordinator could abort the rest of its transaction. A write that is replicated vouches for all before it.
     */
    private void confirm() {
        term.writer().write(List.of(NO_CHANGE), outcome -> {
            if (outcome == ErrorCode.NONE) {
                confirmed = true;
                List.copyOf(byId.values()).forEach(Transaction::resume);
            } else {
                term.after(CONFIRMATION_PAUSE_MILLIS, this::confirm);
            }
        });
    }

    private void recordCompletions() {
        recordsCompletions = false;
        for (Transaction transaction : List.copyOf(completedInMemory)) {
            if (!transaction.isChanging()) {
                transaction.store(transaction.state().orElseThrow(), outcome -> {});
            }
            // It stays on the list until some write of it succeeds.
            recordSoon(transaction);
        }
    }

    private void check() {
        timeoutCheck = term.after(context.config().timeoutCheckMillis(), this::check);
        abortOverdue();
        if (confirmed && context.memory().isNearlyFull()) {
            makeRoom();
        }
    }

    private void abortOverdue() {
        long nowMillis = context.clock().wallMillis();
        for (String id : List.copyOf(openSince.keySet())) {
            Transaction transaction = findOrCreate(id);
            TransactionState state = transaction.state().orElseThrow();
            long ageMillis = nowMillis - state.startedMillis();
            if (state.status() == TransactionStatus.ONGOING && ageMillis > state.timeoutMillis()) {
                transaction.submit(new TransactionCommand.TimeOut(state.startedMillis()), outcome -> {
                    if (outcome.state() != null) {
                        LOG.warn("{}", transaction.describeTimeOut(outcome.state()));
                    }
                });
            }
        }
    }

    private void planExpiry() {
        expiryCheck = term.after(context.config().idExpiryCheckMillis(), this::expireIds);
    }

    private void expireIds() {
        planExpiry();
        idleFor(context.config().idExpiryMillis()).forEach(TransactionShard::delete);
    }

    /** Some clients, such as Flink's sink, take a new id for every transaction. The longest idle go first. */
    private void makeRoom() {
        List<Transaction> oldest = idleFor(MIN_IDLE_MILLIS).stream()
                .sorted(Comparator.comparingLong(TransactionShard::updatedMillis))
                .limit(1 + byId.size() / SHARE_FORGOTTEN_AT_ONCE)
                .toList();
        if (!oldest.isEmpty()) {
            context.memory()
                    .noteEarlyExpiry(context.clock().wallMillis() - updatedMillis(oldest.get(oldest.size() - 1)));
            oldest.forEach(TransactionShard::delete);
        }
    }

    private List<Transaction> idleFor(long millis) {
        long cutoffMillis = context.clock().wallMillis() - millis;
        return byId.values().stream()
                .filter(transaction -> !transaction.isChanging()
                        && transaction
                                .state()
                                .filter(state -> !state.status().isOpen() && state.updatedMillis() <= cutoffMillis)
                                .isPresent())
                .toList();
    }

    private static long updatedMillis(Transaction transaction) {
        return transaction.state().orElseThrow().updatedMillis();
    }

    private static void delete(Transaction transaction) {
        transaction.store(null, outcome -> {});
    }
}
