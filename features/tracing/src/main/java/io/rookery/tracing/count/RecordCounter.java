package io.rookery.tracing.count;

import static java.util.concurrent.CompletableFuture.completedFuture;

import io.rookery.api.metadata.InternalTopics;
import io.rookery.api.progress.ProgressKey;
import io.rookery.api.progress.ProgressOwner;
import io.rookery.api.progress.ProgressStore;
import io.rookery.log.Log;
import io.rookery.replication.replica.Replica;
import io.rookery.replication.replica.ReplicaWatcher;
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

    private final NoteCollector collector;
    private final ProgressStore progress;
    private final LogWalker walker;
    private final Consumer<Replica> removalListener;
    private final Map<Replica, CountedLog> logs = new ConcurrentHashMap<>();
    private final Queue<CountedLog> due = new ConcurrentLinkedQueue<>();

    /** The listener hears, on the lane, of each log whose start has risen. */
    public RecordCounter(
            NoteCollector collector, ProgressStore progress, LogWalker walker, Consumer<Replica> removalListener) {
        this.collector = collector;
        this.progress = progress;
        this.walker = walker;
        this.removalListener = removalListener;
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
        for (int left = due.size(); left > 0; left--) {
            due.remove().count();
        }
    }

    /** Counts the log now, and gives how far that came. It completes before the notes are written, and never fails. */
    public CompletionStage<Optional<CountCursor>> countNow(Replica replica) {
        CountedLog log = logs.get(replica);
        return log == null || !collector.isEnabled() || replica.log().endOffset() == 0
                ? completedFuture(Optional.empty())
                : CompletableFuture.supplyAsync(log::count, collector::execute)
                        .thenCompose(pass -> pass)
                        .thenApplyAsync(done -> log.cursor(), collector::execute);
    }

    NoteCollector collector() {
        return collector;
    }

    LogWalker walker() {
        return walker;
    }

    void onDue(CountedLog log) {
        due.add(log);
        collector.endIntervalInTime();
    }

    void onRemoval(Replica replica) {
        removalListener.accept(replica);
    }

    CompletionStage<Optional<CountCursor>> load(Log log) {
        return progress.read(keyOf(log)).thenApply(CountCursor::in);
    }

    /** If this fails, the next leader only counts some records again. */
    void store(Log log, CountCursor cursor) {
        progress.replace(keyOf(log), cursor.entries());
    }

    private static ProgressKey keyOf(Log log) {
        return new ProgressOwner(OWNER_KIND, log.topicId().toString())
                .key(log.topicId(), log.partition().partition());
    }
}
