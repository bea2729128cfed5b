package io.rookery.tracing.gather;

import static java.util.concurrent.CompletableFuture.completedFuture;

import io.rookery.api.BrokerContext;
import io.rookery.api.coordinator.CoordinatorTopic;
import io.rookery.api.metadata.ClusterSnapshot;
import io.rookery.api.metadata.InternalTopics;
import io.rookery.api.metadata.TopicState;
import io.rookery.api.trace.ClientIdentity;
import io.rookery.api.trace.RangeObserver;
import io.rookery.api.write.TopicWriter;
import io.rookery.protocol.Bytes;
import io.rookery.protocol.Uuid;
import io.rookery.runtime.Clock;
import io.rookery.runtime.Timer;
import io.rookery.tracing.note.CoverageNote;
import io.rookery.tracing.note.NoteFormat;
import io.rookery.tracing.note.NoteKey;
import io.rookery.tracing.note.RangeNote;
import io.rookery.tracing.note.TraceNote;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Queue;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionStage;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.Executor;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.LongAdder;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Ends each interval in which something happened: drains the buffers that have notes, and hands those to the outbox. It
 * has no timer while nothing happens, and no thread until something first does.
 */
public final class NoteCollector implements NoteSink {
    private static final Logger LOG = LoggerFactory.getLogger(NoteCollector.class);
    private static final int MAX_NOTES_PER_INTERVAL = 200_000;
    private static final long HURRY_MILLIS = 20;
    private static final long HURRY_PAUSE_MILLIS = 500;

    /** Takes part in the end of each interval, on the lane. */
    public interface Listener {
        /** The last chance to {@link #add} notes to it. */
        void onIntervalEnd();

        void onDrained(Uuid topicId, RangeNote note);
    }

    private final BrokerContext context;
    private final Clock clock;
    private final int intervalMillis;
    private final Listener listener;
    private final OwnCoverage coverage;
    private final NoteOutbox outbox;
    private final Queue<NoteBuffer> enlisted = new ConcurrentLinkedQueue<>();
    private final AtomicInteger notes = new AtomicInteger();
    private final AtomicBoolean isDue = new AtomicBoolean();
    private final AtomicBoolean isHurried = new AtomicBoolean();
    private final LongAdder dropped = new LongAdder();
    private volatile boolean isEnabled;
    private volatile boolean coversAllPartitions;
    private volatile long lastHurryMillis = -HURRY_PAUSE_MILLIS;
    private volatile @Nullable Executor lane;

    // These belong to the lane.
    private Map<NoteKey, List<TraceNote>> pending = new LinkedHashMap<>();
    private CompletableFuture<Boolean> offered = new CompletableFuture<>();
    private boolean isDropping;

    public NoteCollector(
            BrokerContext context,
            CoordinatorTopic topic,
            TopicWriter writer,
            Supplier<CompletionStage<Boolean>> allBrokersTrace,
            int intervalMillis,
            Listener listener) {
        this.context = context;
        this.intervalMillis = intervalMillis;
        this.listener = listener;
        clock = context.environment().clock();
        coverage = new OwnCoverage(context.brokerId(), clock);
        outbox = new NoteOutbox(context, topic, writer, allBrokersTrace, this::execute);
        context.metadata().onChange(this::onMetadata);
    }

    public RangeObserver newObserver(ClientIdentity client) {
        return new NoteBuffer(this, client);
    }

    public void setEnabled(boolean enabled) {
        isEnabled = enabled;
    }

    /** As {@link #isOn}, for a caller that has nothing to note. */
    public boolean isEnabled() {
        return isEnabled && context.features().areOn();
    }

    @Override
    public boolean isOn() {
        if (!isEnabled()) {
            coverage.miss();
            return false;
        }
        coverage.resume();
        return true;
    }

    @Override
    public long wallMillis() {
        return clock.wallMillis();
    }

    @Override
    public boolean admitNote() {
        // Once there is no room, every request asks, and must then only read.
        if (notes.get() < MAX_NOTES_PER_INTERVAL && notes.incrementAndGet() <= MAX_NOTES_PER_INTERVAL) {
            return true;
        }
        dropped.increment();
        coverage.miss();
        hurry(true);
        return false;
    }

    @Override
    public void enlist(NoteBuffer buffer) {
        enlisted.add(buffer);
        endIntervalInTime();
    }

    /** Intervals end on round times, so that a note lies within one of the audit's periods. */
    public void endIntervalInTime() {
        if (isDue.compareAndSet(false, true)) {
            after(intervalMillis - Math.floorMod(clock.wallMillis(), intervalMillis), () -> {
                isDue.set(false);
                listener.onIntervalEnd();
                flush(CoverageNote.Kind.RUNNING);
            });
        }
    }

    @Override
    public void hurry(boolean createsTopic) {
        if (!isHurried.get() && (createsTopic || hasTopic()) && isHurried.compareAndSet(false, true)) {
            after(Math.max(HURRY_MILLIS, lastHurryMillis + HURRY_PAUSE_MILLIS - clock.monotonicMillis()), () -> {
                lastHurryMillis = clock.monotonicMillis();
                isHurried.set(false);
                flush(CoverageNote.Kind.RUNNING);
            });
        }
    }

    /** Runs a task on the trace's lane. */
    public void execute(Runnable task) {
        Executor known = lane;
        (known == null ? openLane() : known).execute(task);
    }

    public Timer after(long millis, Runnable task) {
        return context.scheduler().after(millis, () -> execute(task));
    }

    /** On the lane. The stage tells, on the lane, whether the notes are on their way or were dropped. */
    public CompletionStage<Boolean> add(NoteKey key, List<? extends TraceNote> added) {
        pending.computeIfAbsent(key, same -> new ArrayList<>()).addAll(added);
        return offered;
    }

    /** On the lane. Completes there, once the notes that are on their way under the key are replicated. */
    public CompletionStage<Void> written(NoteKey key) {
        return outbox.written(key);
    }

    /** Whether so many notes wait that further ones would be dropped. */
    public boolean isFull() {
        return outbox.isFull();
    }

    /** Writes all notes now. Gives what can then be vouched for under the key, which is nothing if that takes too long. */
    public CompletionStage<List<CoverageNote>> flushFor(NoteKey key, long patienceMillis) {
        var covered = new CompletableFuture<List<CoverageNote>>();
        Timer timeout = context.scheduler().after(patienceMillis, () -> execute(() -> covered.complete(List.of())));
        execute(() -> {
            List<CoverageNote> vouched = flush(CoverageNote.Kind.RUNNING);
            outbox.written(key).thenRun(() -> {
                timeout.cancel();
                covered.complete(vouched);
            });
        });
        return covered;
    }

    /** Writes the last notes, and that they are the last, unless that takes too long or the topic does not exist. */
    public CompletionStage<?> finish(long patienceMillis) {
        if (!hasTopic() || (!isEnabled() && lane == null)) {
            return completedFuture(null);
        }
        var finished = new CompletableFuture<Void>();
        Timer timeout = context.scheduler().after(patienceMillis, () -> execute(() -> finished.complete(null)));
        execute(() -> {
            coversAllPartitions = true;
            flush(CoverageNote.Kind.STOPPED);
            outbox.allWritten().thenRun(() -> {
                timeout.cancel();
                finished.complete(null);
            });
        });
        return finished;
    }

    public void close() {
        isEnabled = false;
        outbox.close();
    }

    public boolean hasTopic() {
        return context.metadata().snapshot().topics().containsKey(InternalTopics.TRACE);
    }

    public long droppedNotes() {
        return dropped.sum();
    }

    public long waitingBytes() {
        return outbox.waitingBytes();
    }

    private synchronized Executor openLane() {
        Executor opened = lane == null ? context.scheduler().lane("trace") : lane;
        lane = opened;
        return opened;
    }

    private void onMetadata(ClusterSnapshot before, ClusterSnapshot after) {
        Optional<Uuid> topicBefore = before.topic(InternalTopics.TRACE).map(TopicState::id);
        if (!topicBefore.equals(after.topic(InternalTopics.TRACE).map(TopicState::id))) {
            if (topicBefore.isPresent()) {
                coverage.miss();
            }
            if (lane != null) {
                execute(outbox::onMetadataChanged);
            }
        }
        if (coverage.onBrokers(before.brokers().keySet(), after.brokers().keySet())) {
            coversAllPartitions = true;
            if (isEnabled()) {
                hurry(false);
            }
        }
    }

    private List<CoverageNote> flush(CoverageNote.Kind kind) {
        if (isEnabled()) {
            coverage.resume();
        }
        // Taken first: whatever happens during the drain may be left for the next.
        long now = clock.wallMillis();
        drain();
        List<CoverageNote> vouched = coverage.upTo(now, kind);
        boolean coversAll = coversAllPartitions;
        CompletableFuture<Boolean> outcome = offered;
        offered = new CompletableFuture<>();
        if (pending.isEmpty() && !(coversAll && hasTopic() && isEnabled())) {
            return vouched;
        }
        coversAllPartitions = false;
        Map<NoteKey, List<Bytes>> values = new LinkedHashMap<>();
        pending.forEach((key, ofKey) -> values.put(
                key, NoteFormat.writeNotes(ofKey, now, context.environment().random()::nextLong)));
        boolean taken = outbox.offer(new NoteOutbox.Flush(values, NoteFormat.writeCoverage(vouched), coversAll));
        if (taken && coversAll) {
            coverage.forgetAbsences(vouched);
        } else if (!taken) {
            dropPending();
        }
        isDropping = !taken;
        pending = new LinkedHashMap<>();
        outcome.complete(taken);
        return taken ? vouched : List.of();
    }

    private void drain() {
        notes.set(0);
        Map<Uuid, String> names = context.metadata().snapshot().topicNames();
        // A busy buffer enlists again at once, and must not keep this going.
        for (int left = enlisted.size(); left > 0; left--) {
            enlisted.remove().drain((topicId, note) -> {
                if (!topicId.isZero() && !InternalTopics.contains(names.getOrDefault(topicId, ""))) {
                    pending.computeIfAbsent(NoteKey.of(topicId, note.partition()), key -> new ArrayList<>())
                            .add(note);
                    listener.onDrained(topicId, note);
                }
            });
        }
    }

    private void dropPending() {
        coverage.miss();
        dropped.add(pending.values().stream().mapToLong(List::size).sum());
        if (!isDropping) {
            LOG.warn(
                    "The trace drops notes, as {} cannot be written. Clients are not held up."
                            + " Finish any rolling upgrade, and see `rookery health`",
                    InternalTopics.TRACE);
        }
    }
}
