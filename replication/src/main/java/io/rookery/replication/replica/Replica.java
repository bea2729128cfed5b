package io.rookery.replication.replica;

import static java.util.concurrent.CompletableFuture.completedFuture;

import io.netty.buffer.ByteBuf;
import io.rookery.log.Appended;
import io.rookery.log.Log;
import io.rookery.log.LogPrefix;
import io.rookery.log.producer.ProducerRequirements;
import io.rookery.protocol.ApiException;
import io.rookery.protocol.ErrorCode;
import io.rookery.protocol.Impairment;
import io.rookery.protocol.LeaderAndEpoch;
import io.rookery.protocol.TopicPartition;
import io.rookery.protocol.records.BatchRules;
import io.rookery.protocol.records.BatchValidator;
import io.rookery.protocol.records.RecordBatch;
import io.rookery.replication.replica.ReplicaWatcher.Change;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.function.BooleanSupplier;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.function.LongSupplier;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * A partition's log and its role on this broker. One short lock orders appends with changes of role and ISR; waiters
 * and watchers are told after it is left. Refusals are {@link ApiException}s.
 */
public final class Replica {
    private final Log log;
    private final ReplicaContext context;
    private final List<ReplicaWatcher> watchers = new CopyOnWriteArrayList<>();
    private final SharedFlushes flushes;
    private final WriteProgress progress = new WriteProgress();
    private final LeaderAcks leaderAcks = new LeaderAcks();
    private final UnansweredWrites waiting = new UnansweredWrites();
    private volatile Set<Impairment> marks = Set.of();
    private volatile int stepDowns;
    private volatile TopicPolicy policy;
    private volatile LeaderAndEpoch term = LeaderAndEpoch.UNKNOWN;
    private volatile ReassignmentThrottle throttle = ReassignmentThrottle.NONE;
    private volatile boolean removed;
    private volatile boolean flushesCopies;
    private volatile boolean sparesCopying;
    private volatile @Nullable BooleanSupplier mayLackRemoteRecords;
    private @Nullable LeaderState leaderState;

    public Replica(Log log, TopicPolicy policy, ReplicaContext context) {
        this.log = log;
        this.policy = policy;
        this.context = context;
        this.flushes = new SharedFlushes(log, context.scheduler().diskWorkers(), progress.flushes());
    }

    public TopicPartition id() {
        return log.partition();
    }

    public Log log() {
        return log;
    }

    public RemoteLog remote() {
        return context.remoteLogs().apply(this);
    }

    /** While the brief test holds, it serves nobody: a leader that has lost its disk would give offsets out again. */
    public void withholdWhile(BooleanSupplier mayLackRemoteRecords) {
        this.mayLackRemoteRecords = mayLackRemoteRecords;
    }

    public void requireNotWithheld() {
        BooleanSupplier test = mayLackRemoteRecords;
        if (test != null && test.getAsBoolean()) {
            throw new ApiException(
                    ErrorCode.KAFKA_STORAGE_ERROR,
                    id() + " has no record here, and is looking for them in remote storage.");
        }
    }

    /** As {@link Log#raiseStartOffset}. It does nothing unless this broker leads in that epoch. */
    public void raiseStartOffset(long offset, int leaderEpoch) {
        synchronized (this) {
            if (isLeader() && term.epoch() == leaderEpoch) {
                log.raiseStartOffset(offset);
            }
        }
        announce(Change.START_OFFSET);
    }

    /** Slow. Lets a leader's log go on after remote records that it lacks. False if it has taken a write in this term. */
    public boolean leadAfter(LogPrefix prefix, long startOffset, int leaderEpoch) {
        synchronized (this) {
            requireLeader(leaderEpoch);
            if (log.endOffset() != leaderState().start().offset()) {
                return false;
            }
            log.restartAfter(prefix, startOffset);
            log.beginEpoch(leaderEpoch);
        }
        settle();
        announce(Change.END_OFFSET);
        announce(Change.HIGH_WATERMARK);
        return true;
    }

    public WriteProgress progress() {
        return progress;
    }

    public LeaderAcks leaderAcks() {
        return leaderAcks;
    }

    /** Whether, as a follower, it takes no records while the ISR can do without it. */
    public boolean sparesCopying() {
        return sparesCopying || log.isOnFullDisk();
    }

    /** A leader would wait for a slow follower each time that one was about to join. */
    public void setSparesCopying(boolean spares) {
        sparesCopying = spares;
    }

    public TopicPolicy policy() {
        return policy;
    }

    /** Its leader is {@link LeaderAndEpoch#NO_LEADER} while this replica neither leads nor follows. */
    public LeaderAndEpoch term() {
        return term;
    }

    public ReassignmentThrottle throttle() {
        return throttle;
    }

    public void throttle(ReassignmentThrottle next) {
        throttle = next;
    }

    public boolean isLeader() {
        return term.leader() == context.brokerId();
    }

    /** Once true, the partition's name may stand for another replica. */
    public boolean isRemoved() {
        return removed;
    }

    /** Whether another replica should take over. If this one leads, even acks=1 then waits for the followers. */
    public boolean isImpaired() {
        return !marks.isEmpty() || log.isOnFullDisk();
    }

    public boolean isImpaired(Impairment reason) {
        return marks.contains(reason) || (reason == Impairment.FULL_DISK && log.isOnFullDisk());
    }

    /** Modules call {@code ReplicaManager.setImpaired}, which also tells the controller. */
    public synchronized void mark(Impairment reason, boolean impaired) {
        marks = Stream.of(Impairment.values())
                .filter(each -> each == reason ? impaired : marks.contains(each))
                .collect(Collectors.toUnmodifiableSet());
    }

    public void watch(ReplicaWatcher watcher) {
        watchers.add(watcher);
    }

    public void unwatch(ReplicaWatcher watcher) {
        watchers.remove(watcher);
    }

    public void announce(Change change) {
        for (ReplicaWatcher watcher : watchers) {
            watcher.changed(change);
        }
    }

    void configure(TopicPolicy changed) {
        // In this order, whoever sees a holder's setting can count on its hold.
        log.configure(changed.log());
        policy = changed;
        settle();
    }

    /**
     * Lets retention and compaction have the records below the offset on every replica, as {@link Log#release}
     * describes. It does nothing unless this broker leads in that epoch. A holder must release again in each term.
     */
    public void release(String holder, long offset, int leaderEpoch) {
        boolean changed;
        synchronized (this) {
            changed = isLeader() && term.epoch() == leaderEpoch && log.release(holder, offset);
        }
        if (changed) {
            announce(Change.RELEASE);
        }
    }

    /** Writes that wait stay waiting if this broker led before too, since its log has not been cut. */
    public void lead(LeaderAndIsr leaderAndIsr) {
        synchronized (this) {
            log.beginEpoch(leaderAndIsr.term().epoch());
            progress.beginTerm();
            if (leaderState == null) {
                // Any of its records may have been acknowledged without the followers, for example before a restart.
                leaderAcks.onAppend(log.endOffset());
            }
            leaderState = new LeaderState(leaderAndIsr, log.endOffset(), now());
            term = leaderAndIsr.term();
        }
        flushIfSoleCopy(leaderAndIsr.isr());
        settle();
        announce(Change.ROLE);
    }

    /** Fails the waiting writes: the log may now be cut, and other records may take their offsets. */
    public void follow(LeaderAndEpoch next) {
        stepDownIf(() -> true, next);
    }

    /** For a leader that learns of its successor's epoch from ZooKeeper. The controller's command for it still applies. */
    public void stopLeadingBefore(int epoch) {
        stepDownIf(() -> isLeader() && term.epoch() < epoch, new LeaderAndEpoch(LeaderAndEpoch.NO_LEADER, epoch));
    }

    private void stepDownIf(BooleanSupplier due, LeaderAndEpoch next) {
        List<CompletableFuture<ErrorCode>> failed = new ArrayList<>();
        synchronized (this) {
            if (!due.getAsBoolean()) {
                return;
            }
            if (leaderState != null) {
                failed.addAll(flushes.takeWaiting());
            }
            leaderAcks.onStepDown();
            leaderState = null;
            term = next;
            stepDowns = stepDowns + 1;
            failed.addAll(waiting.takeAll());
        }
        WaitingWrites.complete(failed, ErrorCode.NOT_LEADER_OR_FOLLOWER);
        announce(Change.ROLE);
    }

    /**
     * A reassignment deletes the other replicas as soon as this follower is in sync, so its copy must be on disk by
     * then.
     */
    public void expectToBeAlone(boolean alone) {
        flushesCopies = alone && context.flushBeforeAck().appliesTo(1);
    }

    /** Whether a follower must flush before its next fetch, which is its acknowledgement. */
    public boolean isFlushDueBeforeFetch() {
        return log.isFlushDue() || (flushesCopies && log.flushedOffset() < log.endOffset());
    }

    public void stop() {
        follow(new LeaderAndEpoch(LeaderAndEpoch.NO_LEADER, term.epoch()));
    }

    public void remove() {
        removed = true;
        stop();
    }

    /** Returns the term, if the epoch that a request names is its own. */
    public LeaderAndEpoch requireEpoch(int requestEpoch) {
        LeaderAndEpoch current = term;
        if (requestEpoch == LeaderAndEpoch.NO_EPOCH || requestEpoch == current.epoch()) {
            return current;
        }
        throw new ApiException(
                requestEpoch < current.epoch() ? ErrorCode.FENCED_LEADER_EPOCH : ErrorCode.UNKNOWN_LEADER_EPOCH,
                "%s is in leader epoch %d on this broker, not %d.".formatted(id(), current.epoch(), requestEpoch));
    }

    public LeaderAndEpoch requireLeader(int requestEpoch) {
        LeaderAndEpoch current = requireEpoch(requestEpoch);
        if (current.leader() != context.brokerId()) {
            throw notLeader();
        }
        return current;
    }

    /** Throws unless this broker leads. */
    public synchronized LeaderEpochStart termStart() {
        return leaderState().start();
    }

    /** Whether {@link #append} may run on an event loop. If not, call {@link #onAppendQueued} and queue it. */
    public boolean appendsQuickly(ByteBuf records) {
        return !isLeader() || (log.isReadyFor(records) && !BatchValidator.isCostly(records, policy.batches()));
    }

    /** Makes an append's wait for a disk thread count as its work, since a hung disk may have taken them all. */
    public void onAppendQueued(ByteBuf records) {
        if (isLeader() && !log.isReadyFor(records)) {
            progress.rolls().begin();
            context.scheduler().diskWorkers().execute(progress.rolls()::end);
        }
    }

    /** Checks a producer's batch or a coordinator's marker, and appends it. The caller keeps its buffer. */
    public AppendedWrite append(
            ByteBuf records, boolean awaitReplicas, int leaderEpoch, ProducerRequirements requirements) {
        requireLeader(leaderEpoch);
        requireNotWithheld();
        BatchRules rules = policy.batches();
        // No setting of the topic may keep a transaction from ending.
        ByteBuf batch = !requirements.fromClient() && RecordBatch.first(records).isControl()
                ? records.retain()
                : BatchValidator.validate(records, rules, context.clock().wallMillis());
        Appended appended;
        int stepDownsBefore;
        CompletableFuture<ErrorCode> outcome;
        boolean ready = log.isReadyFor(batch);
        WorkCount work = ready ? progress.appends() : progress.rolls();
        work.begin();
        try {
            if (!ready) {
                log.prepareFor(batch);
            }
            synchronized (this) {
                requireLeader(leaderEpoch);
                appended = appendInTerm(batch, awaitReplicas, requirements);
                stepDownsBefore = stepDowns;
                outcome = awaitReplicas
                        ? waiting.awaitAcksAll(appended.lastOffset() + 1)
                        : completedFuture(ErrorCode.NONE);
            }
        } finally {
            work.end();
            batch.release();
        }
        announce(Change.END_OFFSET);
        settle();
        return new AppendedWrite(
                appended.baseOffset(),
                appended.lastOffset() + 1,
                stepDownsBefore,
                rules.appendTime() ? appended.maxTimestamp() : RecordBatch.NO_TIMESTAMP,
                log.startOffset(),
                log.isFlushDue() ? flushes.after(outcome, appended.lastOffset() + 1) : outcome);
    }

    /** Whether this replica has led without a break since it appended the write, which is thus still in its log. */
    public boolean hasLedSince(AppendedWrite write) {
        return stepDowns == write.stepDowns();
    }

    /** Completes the outcome when the high watermark passes the write, or this replica stops leading. */
    public void completeWhenReplicated(AppendedWrite write, CompletableFuture<ErrorCode> outcome) {
        completeWhenPassed(
                write, outcome, log::highWatermark, () -> waiting.awaitHighWatermark(write.endOffset(), outcome));
    }

    /** The same, once every replica that could lead next has the write, even if those are fewer than the minimum. */
    public void completeWhenCopied(AppendedWrite write, CompletableFuture<ErrorCode> outcome) {
        completeWhenPassed(
                write,
                outcome,
                () -> leaderState().copiedOffset(),
                () -> waiting.awaitCopies(write.endOffset(), outcome));
    }

    private void completeWhenPassed(
            AppendedWrite write, CompletableFuture<ErrorCode> outcome, LongSupplier offset, Runnable await) {
        ErrorCode decided;
        synchronized (this) {
            if (hasLedSince(write) && offset.getAsLong() < write.endOffset()) {
                await.run();
                return;
            }
            decided = hasLedSince(write) ? ErrorCode.NONE : ErrorCode.NOT_LEADER_OR_FOLLOWER;
        }
        outcome.complete(decided);
    }

    private Appended appendInTerm(ByteBuf batch, boolean awaitReplicas, ProducerRequirements requirements) {
        LeaderState current = leaderState();
        if (awaitReplicas && current.isBelow(policy.minInSyncReplicas())) {
            progress.setRefusing(true);
            throw new ApiException(
                    ErrorCode.NOT_ENOUGH_REPLICAS,
                    "Only brokers %s are in sync for %s, and min.insync.replicas is %d. Bring the other replicas back."
                            .formatted(current.isr(), id(), current.minimumIsr(policy.minInSyncReplicas())));
        }
        long nowMillis = now();
        current.appendedAt(log.endOffset(), nowMillis);
        progress.noteWrite(nowMillis);
        Appended appended = log.appendAsLeader(batch, term.epoch(), requirements);
        if (!awaitReplicas) {
            leaderAcks.onAppend(log.endOffset());
        }
        return appended;
    }

    /** Notes a follower's progress, which must not diverge from this log. Returns whether it is in the ISR or proposed for it. */
    public boolean recordFetch(LeaderAndEpoch fetchedIn, FollowerPosition position) {
        LeaderState.FollowerStatus status;
        boolean admitted;
        synchronized (this) {
            requireLeader(fetchedIn.epoch());
            LeaderState current = leaderState();
            // A leader that is fetched from has missed nothing, which matters if it comes back as a follower.
            log.noteFetch();
            // One that is below the high watermark cannot take over, so no hand-over waits for it.
            if (leaderAcks.awaitsCopyOf(position.endOffset())
                    && position.endOffset() >= log.highWatermark()
                    && current.isFurtherThanBefore(position)) {
                leaderAcks.onCatchUp();
            }
            // One that joins an impaired leader takes over at once, so it needs what acks=1 has acknowledged too.
            long needed = Math.max(log.highWatermark(), isImpaired() ? current.copiedOffset() : 0);
            status = current.fetched(position, log.endOffset(), needed, now());
            if (status == LeaderState.FollowerStatus.IN_SYNC) {
                progress.noteFollowerAt(position.endOffset());
            } else if (status == LeaderState.FollowerStatus.MAY_JOIN) {
                current.proposeJoining(position.brokerId(), now()).ifPresent(this::propose);
            }
            admitted = current.isInSyncOrProposed(position.brokerId());
        }
        if (status == LeaderState.FollowerStatus.ABOUT_TO_JOIN) {
            context.scheduler()
                    .after(
                            LeaderState.JOIN_GRACE_MILLIS + 1,
                            () -> context.scheduler().workers().execute(this::settle));
        }
        settle();
        return admitted;
    }

    /**
     * A write cannot be answered before the last follower has fetched and flushed it. So a flush that begins only now
     * delays nothing, and covers more writes than one that began at the append.
     */
    public void onSentToFollower(int brokerId, long endOffset) {
        if (log.isFlushDue()) {
            flushes.upTo(ask(state -> state.sent(brokerId, endOffset), 0L));
        }
    }

    public synchronized void dropLaggards() {
        if (leaderState != null) {
            leaderState
                    .proposeDroppingLaggards(log.endOffset(), context.maxLagMillis(), now())
                    .ifPresent(this::propose);
        }
    }

    private void propose(List<IsrProposal.Member> members) {
        context.proposals()
                .accept(new IsrProposal(this, term.epoch(), leaderState().partitionEpoch(), members));
    }

    public synchronized boolean awaitsAnswerTo(IsrProposal proposal) {
        return leaderState != null && proposal.leaderEpoch() == term.epoch() && leaderState.awaitsAnswerTo(proposal);
    }

    /** Only for a refusal that proves that nothing was stored. */
    public void proposalRefused(IsrProposal proposal) {
        synchronized (this) {
            if (awaitsAnswerTo(proposal)) {
                leaderState().proposalRefused(now());
            }
        }
        settle();
        // The follower must be proposed again, even if the partition stays idle.
        announce(Change.ROLE);
    }

    /** Takes on an ISR that the controller has stored, unless it is old news. */
    public void adoptIsr(int leaderEpoch, int partitionEpoch, List<Integer> isr) {
        boolean leavesOut;
        synchronized (this) {
            if (leaderState == null || leaderEpoch != term.epoch() || partitionEpoch <= leaderState.partitionEpoch()) {
                return;
            }
            leavesOut = !leaderState.isOnlyExtendedBy(isr);
            leaderState.adopt(isr, partitionEpoch, now());
        }
        flushIfSoleCopy(isr);
        settle();
        if (leavesOut) {
            // That follower must be looked at again, even if the partition stays idle.
            announce(Change.ROLE);
        }
    }

    public Followers followers() {
        return new Followers(this, context.clock());
    }

    synchronized <T> T ask(Function<LeaderState, T> question, T unlessLeading) {
        return leaderState == null ? unlessLeading : question.apply(leaderState);
    }

    /** False while a new leader's high watermark may be lower than one that its predecessor has shown. */
    public synchronized boolean isHighWatermarkCurrent() {
        return leaderState == null || log.highWatermark() >= leaderState.start().offset();
    }

    /** Runs a follower's change of the log, unless the term in which it was fetched is over. */
    public void asFollower(LeaderAndEpoch fetchedIn, Consumer<Log> change) {
        long highWatermark = log.highWatermark();
        long startOffset = log.startOffset();
        synchronized (this) {
            if (term.equals(fetchedIn)) {
                long endOffset = log.endOffset();
                change.accept(log);
                if (log.endOffset() > endOffset) {
                    progress.noteWrite(now());
                }
            }
        }
        if (highWatermark != log.highWatermark() || startOffset != log.startOffset()) {
            announce(Change.HIGH_WATERMARK);
        }
    }

    /** What was acknowledged on the strength of other copies now rests on this one. */
    private void flushIfSoleCopy(List<Integer> isr) {
        if (context.flushBeforeAck().appliesTo(isr.size())) {
            flushes.upTo(log.endOffset());
        }
    }

    /** Moves the high watermark as far as it may go, and answers the writes whose fate that decides. */
    private void settle() {
        boolean advanced;
        UnansweredWrites.Decided decided;
        ErrorCode outcome;
        boolean awaitFlush;
        long highWatermark;
        synchronized (this) {
            if (leaderState == null) {
                return;
            }
            // Below the minimum it stands still, so that no reader sees a record that too few replicas hold.
            boolean frozen = leaderState.isBelow(policy.minInSyncReplicas());
            progress.setRefusing(frozen && progress.isRefusing());
            long replicated = leaderState.replicatedOffset(log.endOffset(), now());
            leaderState.noteCopied(replicated);
            advanced = !frozen && replicated > log.highWatermark();
            if (advanced) {
                log.setHighWatermark(replicated);
            }
            highWatermark = log.highWatermark();
            decided = waiting.takeDecided(highWatermark, replicated, frozen);
            outcome = frozen ? ErrorCode.NOT_ENOUGH_REPLICAS_AFTER_APPEND : ErrorCode.NONE;
            // Asked now and not at the append, since the ISR may have shrunk while the writes waited.
            awaitFlush = !frozen
                    && !decided.acksAll().isEmpty()
                    && context.flushBeforeAck().appliesTo(leaderState.isr().size());
        }
        if (advanced) {
            announce(Change.HIGH_WATERMARK);
        }
        WaitingWrites.complete(decided.confirmed(), ErrorCode.NONE);
        if (awaitFlush) {
            flushes.upTo(highWatermark).thenAccept(flushed -> WaitingWrites.complete(decided.acksAll(), flushed));
        } else {
            WaitingWrites.complete(decided.acksAll(), outcome);
        }
    }

    private LeaderState leaderState() {
        if (leaderState == null) {
            throw notLeader();
        }
        return leaderState;
    }

    private ApiException notLeader() {
        return new ApiException(
                ErrorCode.NOT_LEADER_OR_FOLLOWER, "Broker " + context.brokerId() + " does not lead " + id() + ".");
    }

    private long now() {
        return context.clock().monotonicMillis();
    }
}
