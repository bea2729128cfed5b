package io.rookery.tracing.count;

import static java.util.concurrent.CompletableFuture.completedFuture;

import io.rookery.api.metadata.InternalTopics;
import io.rookery.api.progress.ProgressKey;
import io.rookery.api.progress.ProgressOwner;
import io.rookery.api.progress.ProgressStore;
import io.rookery.log.Log;
import io.rookery.replication.replica.Replica;
import io.rookery.replication.replica.ReplicaWatcher;
import io.rookery.runtime.Timer;
import io.rookery.tracing.gather.NoteCollector;
import java.util.Map;
import java.util.Optional;
import java.util.Queue;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionStage;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.function.Consumer;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Has each log that this broker leads counted at the end of any interval in which it changed, or got its leader. */
public final class RecordCounter {
    static final Logger LOG = LoggerFactory.getLogger(RecordCounter.class);
    private static final String OWNER_KIND = "record-count";
    // After a failover, thousands of logs are due at once. Queues and routes need the store then, and consumers the
    // readers.
    private static final int MAX_STORE_CALLS = 64;
    private static final int MAX_WALKS = 2;
    private static final long PATIENCE_MILLIS = 2000;

    private final NoteCollector collector;
    private final ProgressStore progress;
    private final LogWalker walker;
    private final Consumer<Replica> removalListener;
    private final Map<Replica, CountedLog> logs = new ConcurrentHashMap<>();
    private final Queue<CountedLog> due = new ConcurrentLinkedQueue<>();
    private final LimitedTasks loads;
    private final LimitedTasks stores;
    private final LimitedTasks walks;

    /** The listener hears, on the lane, of each log whose start has risen. */
    public RecordCounter(
            NoteCollector collector, ProgressStore progress, LogWalker walker, Consumer<Replica> removalListener) {
        this.collector = collector;
        this.progress = progress;
        this.walker = walker;
        this.removalListener = removalListener;
        loads = new LimitedTasks(MAX_STORE_CALLS, collector::execute);
        stores = new LimitedTasks(MAX_STORE_CALLS, collector::execute);
        walks = new LimitedTasks(MAX_WALKS, collector::execute);
    }

    public void watch(Replica replica) {
        if (!InternalTopics.contains(replica.id().topic())) {
            var log = new CountedLog(replica, this);
            logs.put(replica, log);
            replica.watch(change -> {
                if (change == ReplicaWatcher.Change.ROLE && replica.isRemoved()) {
                    logs.remove(replica);
                }
                log.changed(change);
            });
        }
    }

    /** On the lane. */
    public void countDue() {
        // Its notes would be dropped, and the same records read again in each interval.
        if (collector.isFull() && !due.isEmpty()) {
            due.forEach(CountedLog::fallBehind);
            collector.endIntervalInTime();
            return;
        }
        for (int left = due.size(); left > 0; left--) {
            due.remove().count();
        }
    }

    /** Counts the log now, and gives how far that came in two seconds. It does not wait for the notes, and never fails. */
    public CompletionStage<Optional<CountCursor>> countNow(Replica replica) {
        CountedLog log = logs.get(replica);
        if (log == null || !collector.isEnabled() || replica.log().endOffset() == 0) {
            return completedFuture(Optional.empty());
        }
        var counted = new CompletableFuture<Void>();
        Timer limit = collector.after(PATIENCE_MILLIS, () -> counted.complete(null));
        collector.execute(() -> log.count().thenRun(() -> {
            limit.cancel();
            counted.complete(null);
        }));
        return counted.thenApplyAsync(done -> log.cursor(), collector::execute);
    }

    NoteCollector collector() {
        return collector;
    }

    LogWalker walker() {
        return walker;
    }

    LimitedTasks walks() {
        return walks;
    }

    void onDue(CountedLog log) {
        due.add(log);
        collector.endIntervalInTime();
    }

    void onRemoval(Replica replica) {
        removalListener.accept(replica);
    }

    /** A cursor follows its notes, so there is none before their topic, and asking would create the store's. */
    CompletionStage<Optional<CountCursor>> load(Log log) {
        return collector.hasTopic()
                ? loads.run(() -> progress.read(keyOf(log))).thenApply(CountCursor::in)
                : completedFuture(Optional.empty());
    }

    /** If this fails, the next leader only counts some records again. */
    CompletionStage<Void> store(Log log, CountCursor cursor) {
        return stores.run(() -> progress.replace(keyOf(log), cursor.entries()));
    }

    private static ProgressKey keyOf(Log log) {
        return new ProgressOwner(OWNER_KIND, log.topicId().toString())
                .key(log.topicId(), log.partition().partition());
    }
}
