package io.rookery.coordinator.progress;

import io.rookery.api.metadata.InternalTopics;
import io.rookery.coordinator.shard.ShardTerm;
import io.rookery.protocol.ErrorCode;
import io.rookery.runtime.Stages;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Consumer;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Writes one partition for one term. A batch that fails may or may not be in the log, so it is appended again until it
 * is replicated, and nothing passes it. A second copy of it changes nothing. So the log never differs from memory,
 * other than by lagging behind. Everything here runs in the partition's mailbox.
 */
final class ProgressLog {
    private static final Logger LOG = LoggerFactory.getLogger(ProgressLog.class);
    private static final int PAUSE_MILLIS = 50;
    // Fewer are part of any change of leader.
    private static final int FAILURES_BEFORE_WARNING = 100;

    private final ShardTerm term;
    private List<Consumer<ErrorCode>> awaitingNextBarrier = new ArrayList<>();
    private boolean barrierUnderWay;
    private long failures;

    ProgressLog(ShardTerm term) {
        this.term = term;
        term.writer().repeatFailedBatches(this::repeatLater);
    }

    /** Whether further writes would only pile up. */
    boolean isFailing() {
        return failures > 0;
    }

    /** The outcome is NONE once the records are replicated, or NOT_COORDINATOR if the term ends first. */
    void write(List<ProgressRecord> records, Consumer<ErrorCode> then) {
        term.writer().write(records, outcome -> {
            failures = 0;
            then.accept(outcome);
        });
    }

    /**
     * For an answer that changes nothing. Memory may be ahead of what is replicated, or behind what a later leader has
     * confirmed, and only a write that is made after now can rule out both.
     */
    void confirm(Consumer<ErrorCode> then) {
        awaitingNextBarrier.add(then);
        writeBarrierIfDue();
    }

    private void writeBarrierIfDue() {
        if (barrierUnderWay || awaitingNextBarrier.isEmpty()) {
            return;
        }
        List<Consumer<ErrorCode>> waiting = awaitingNextBarrier;
        awaitingNextBarrier = new ArrayList<>();
        barrierUnderWay = true;
        write(List.of(new ProgressRecord.Barrier()), outcome -> {
            barrierUnderWay = false;
            waiting.forEach(then -> then.accept(outcome));
            writeBarrierIfDue();
        });
    }

    private void repeatLater(Throwable failure, Runnable again) {
        if (++failures == FAILURES_BEFORE_WARNING) {
            LOG.warn(
                    "Cannot write to {}, and will keep trying: {}",
                    InternalTopics.PROGRESS,
                    Stages.cause(failure).getMessage());
        }
        term.afterOnWorker(PAUSE_MILLIS, again);
    }
}
