package io.rookery.log.move;

import io.rookery.log.directory.FutureLogName;
import io.rookery.log.directory.StorageContext;
import io.rookery.log.local.DirectoryChooser;
import io.rookery.log.local.DirectoryLogs;
import io.rookery.log.local.LocalLog;
import io.rookery.protocol.ApiException;
import io.rookery.protocol.ErrorCode;
import io.rookery.protocol.TopicPartition;
import io.rookery.runtime.RateLimit;
import io.rookery.runtime.Scheduler;
import io.rookery.runtime.Timer;
import java.util.ArrayDeque;
import java.util.Map;
import java.util.Optional;
import java.util.Queue;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionStage;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.Executor;
import java.util.function.Function;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Moves logs between a broker's directories. They take turns on one lane, under one limit of their rate. */
public final class DirectoryMoves {
    private static final Logger LOG = LoggerFactory.getLogger(DirectoryMoves.class);

    private static final long REPAIR_WAIT_MILLIS = 1000;

    private final DirectoryChooser chooser;
    private final Function<TopicPartition, Optional<LocalLog>> logs;
    private final Scheduler scheduler;
    private final Executor lane;
    private final RateLimit limit;
    private final Map<TopicPartition, LogMove> moves = new ConcurrentHashMap<>();
    private volatile boolean stopped;

    // Only the lane uses these.
    private final Queue<LogMove> queue = new ArrayDeque<>();
    private Timer pause = Timer.NONE;
    private boolean stepping;

    /** The function refuses a partition whose directory is offline. */
    public DirectoryMoves(
            DirectoryChooser chooser, Function<TopicPartition, Optional<LocalLog>> logs, StorageContext context) {
        this.chooser = chooser;
        this.logs = logs;
        scheduler = context.scheduler();
        lane = scheduler.lane("log-mover");
        limit = new RateLimit(context.clock());
    }

    /**
     * Slow. Starts to move a log, in the place of any move to another directory; naming the one that it is in only ends
     * that move. Returns false if there is no log yet, which will then be created there.
     */
    public synchronized boolean move(TopicPartition partition, String directory) {
        if (!FutureLogName.fits(partition)) {
            throw new ApiException(
                    ErrorCode.INVALID_TOPIC_EXCEPTION, "The topic's name is too long for the directory of a copy.");
        }
        if (stopped) {
            throw new ApiException(ErrorCode.NOT_LEADER_OR_FOLLOWER, "This broker is stopping.");
        }
        DirectoryLogs target = chooser.named(directory);
        Optional<LocalLog> log = logs.apply(partition);
        log.ifPresentOrElse(found -> redirect(found, target), () -> chooser.prefer(partition, target));
        return log.isPresent();
    }

    /** Sets the bytes a second for all moves together; {@link RateLimit#NONE} for no limit. */
    public void throttle(long bytesPerSecond) {
        limit.set(bytesPerSecond);
        if (!moves.isEmpty()) {
            lane.execute(this::wake);
        }
    }

    /** Slow. */
    public synchronized void resume(LocalLog current, LocalLog future) {
        add(LogMove.resume(current, future));
    }

    /** Slow. */
    public synchronized void cancel(TopicPartition partition) {
        LogMove move = moves.remove(partition);
        if (move != null) {
            move.cancel();
        }
    }

    /** Completes once the step in hand has ended. The copies stay, for the next start. */
    public synchronized CompletionStage<Void> stop() {
        stopped = true;
        return CompletableFuture.runAsync(() -> pause.cancel(), lane);
    }

    private void redirect(LocalLog log, DirectoryLogs target) {
        LogMove running = moves.get(log.partition());
        if (running != null && running.target() == target.directory() && !running.isOver()) {
            return;
        }
        cancel(log.partition());
        if (log.context().home() != target) {
            add(LogMove.begin(log, target));
        }
    }

    private void add(LogMove move) {
        moves.put(move.partition(), move);
        lane.execute(() -> {
            if (queue.isEmpty()) {
                LOG.info(
                        "Moving logs between directories, first {} to {}",
                        move.partition(),
                        move.target().path());
            }
            queue.add(move);
            wake();
        });
    }

    private void wake() {
        pause.cancel();
        if (!stepping) {
            step();
        }
    }

    private void step() {
        stepping = false;
        if (stopped || queue.isEmpty()) {
            return;
        }
        long reserved = limit.reserve();
        if (reserved == 0) {
            pause = scheduler.after(limit.waitMillis(), () -> lane.execute(this::wake));
            return;
        }
        // Queued first, so that a fault in one move cannot end the others.
        stepping = true;
        lane.execute(this::step);
        LogMove move = queue.remove();
        limit.settle(reserved, move.step(reserved));
        if (move.awaitsRepair()) {
            scheduler.after(
                    REPAIR_WAIT_MILLIS,
                    () -> lane.execute(() -> {
                        queue.add(move);
                        wake();
                    }));
            return;
        }
        if (!move.isOver()) {
            queue.add(move);
            return;
        }
        moves.remove(move.partition(), move);
        if (queue.isEmpty()) {
            LOG.info("No log is moving between directories any more");
        }
    }
}
