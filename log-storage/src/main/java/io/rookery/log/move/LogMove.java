package io.rookery.log.move;

import com.google.errorprone.annotations.concurrent.GuardedBy;
import io.netty.buffer.ByteBuf;
import io.netty.buffer.Unpooled;
import io.rookery.log.directory.LogDirectory;
import io.rookery.log.local.DirectoryLogs;
import io.rookery.log.local.FutureLogSwap;
import io.rookery.log.local.LocalLog;
import io.rookery.protocol.ApiException;
import io.rookery.protocol.ErrorCode;
import io.rookery.protocol.Records;
import io.rookery.protocol.TopicPartition;
import java.io.IOException;
import java.io.UncheckedIOException;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * One log's way to another directory. Its future log copies it as a follower would, and then takes its place.
 * Compaction pauses meanwhile: it could drop a tombstone whose key the copy already holds.
 */
final class LogMove {
    private static final Logger LOG = LoggerFactory.getLogger(LogMove.class);
    private static final int MAX_STEP_BYTES = 256 * 1024;

    private final LocalLog current;
    private final LocalLog future;

    @GuardedBy("this")
    private long endOffsetSeen;

    @GuardedBy("this")
    private boolean bulkFlushed;

    private volatile boolean over;
    private volatile boolean awaitsRepair;

    private LogMove(LocalLog current, LocalLog future) {
        this.current = current;
        this.future = future;
    }

    static LogMove begin(LocalLog current, DirectoryLogs target) {
        pauseCompaction(current);
        try {
            return new LogMove(current, target.createFuture(current.partition(), current.topicId(), current.config()));
        } catch (IOException failure) {
            current.moveState().end();
            throw target.directory().refuse(failure);
        }
    }

    /** Takes up the copy of an earlier run, as far as it is known to agree with the log. */
    static LogMove resume(LocalLog current, LocalLog future) {
        long end = Math.min(current.endOffset(), future.endOffset());
        int lastEpoch = future.epochAt(end - 1);
        // Compaction may have run while the copy's directory was offline.
        boolean agrees = !current.config().compaction().enabled()
                && future.topicId().equals(current.topicId())
                && future.segments().get(0).baseOffset() <= current.localStartOffset()
                && lastEpoch >= 0
                && lastEpoch == current.epochAt(end - 1);
        var move = new LogMove(current, future);
        try {
            pauseCompaction(current);
            if (mayHaveMoreThan(future, current)) {
                future.setAsideFrom(0);
            }
            move.keepBelow(agrees ? end : 0);
        } catch (ApiException refusal) {
            move.giveUp(refusal);
        }
        return move;
    }

    /** The log may have been created again, empty, while the copy's directory was offline. */
    private static boolean mayHaveMoreThan(LocalLog future, LocalLog current) {
        long last = Math.min(current.endOffset(), future.endOffset()) - 1;
        return !future.topicId().equals(current.topicId())
                || future.highWatermark() > current.endOffset()
                || (last >= current.startOffset()
                        && last < future.highWatermark()
                        && future.epochAt(last) != current.epochAt(last));
    }

    private static void pauseCompaction(LocalLog log) {
        log.context().maintain(log.moveState()::begin);
    }

    TopicPartition partition() {
        return current.partition();
    }

    LogDirectory target() {
        return future.directory();
    }

    boolean isOver() {
        return over;
    }

    /** Whether the last step met damage, which no copy can pass. */
    boolean awaitsRepair() {
        return awaitsRepair;
    }

    /** Copies at least a batch, and ends the move once it has caught up. Returns the bytes that it copied. */
    synchronized long step(long maxBytes) {
        awaitsRepair = false;
        try {
            return over ? 0 : advance((int) Math.min(maxBytes, MAX_STEP_BYTES));
        } catch (ApiException refusal) {
            awaitsRepair = refusal.code() == ErrorCode.CORRUPT_MESSAGE
                    && current.damage().needsRepair();
            if (!awaitsRepair) {
                giveUp(refusal);
            }
            return 0;
        }
    }

    /** Drops the copy, unless it has become the log. */
    synchronized void cancel() {
        if (over) {
            return;
        }
        future.close(false);
        target().tryIfOpen(() -> {
            future.context().home().delete(future);
            // A copy that outlived its deleted log would be taken for it.
            target().syncNames();
        });
        end();
    }

    /** Durably, before the log can grow over what only the copy has. */
    private void keepBelow(long offset) {
        if (offset < future.endOffset()) {
            future.truncateTo(offset);
            future.flush();
        }
    }

    @GuardedBy("this")
    private long advance(int maxBytes) {
        long bytes = copy(maxBytes);
        if (future.endOffset() < endOffsetSeen) {
            return bytes;
        }
        if (!bulkFlushed) {
            // Appends wait during the swap, so it must find little left to sync.
            future.context().attempt(future.flusher()::advanceRecoveryPoint);
            future.flush();
            bulkFlushed = true;
            return bytes;
        }
        target().requireRoom();
        bytes += new FutureLogSwap(current, future).run(this::copyRest);
        end();
        LOG.debug("Moved {} to {}", partition(), target().path());
        return bytes;
    }

    private synchronized long copyRest() {
        long bytes = 0;
        do {
            bytes += copy(MAX_STEP_BYTES);
        } while (future.endOffset() < endOffsetSeen);
        return bytes;
    }

    @GuardedBy("this")
    private int copy(int maxBytes) {
        ByteBuf batches = Unpooled.buffer(0);
        // Under the maintenance lock, so that the batches cannot be cut while they are read.
        current.context().maintain(() -> {
            align();
            read(maxBytes, batches);
        });
        if (batches.isReadable()) {
            future.appendAsFollower(batches);
        } else if (future.endOffset() < endOffsetSeen) {
            long endOffset = endOffsetSeen;
            future.context().attempt(() -> future.roller().skipTo(endOffset));
        }
        // The copy's snapshots become the log's, so they must agree on which markers are replicated.
        future.setHighWatermark(current.highWatermark());
        return batches.readableBytes();
    }

    /** Follows whatever has happened to the log besides appends. */
    private void align() {
        future.configure(current.config());
        future.truncateTo(current.moveState().lowestCut());
        current.moveState().forgetCuts();
        long localStartOffset = current.localStartOffset();
        if (future.endOffset() >= localStartOffset) {
            return;
        }
        if (current.startOffset() < localStartOffset) {
            future.restartAfter(current.prefixAt(localStartOffset), current.startOffset());
        } else {
            future.restartAt(localStartOffset);
        }
    }

    private synchronized void read(int maxBytes, ByteBuf batches) throws IOException {
        endOffsetSeen = current.endOffset();
        try {
            Records records = current.read(future.endOffset(), endOffsetSeen, maxBytes, true)
                    .records();
            try {
                records.copyTo(batches);
            } finally {
                records.release();
            }
        } catch (UncheckedIOException failure) {
            throw new IOException(failure);
        } catch (ApiException refusal) {
            if (future.endOffset() >= current.localStartOffset()) {
                throw refusal;
            }
            // Records were deleted since the copy was aligned.
            align();
            read(maxBytes, batches);
        }
    }

    private void giveUp(ApiException reason) {
        if (!current.directory().isOnline()) {
            // If the swap had begun, the copy may be all that the next start finds.
            future.close(true);
            over = true;
            return;
        }
        if (current.context().isUsable() && target().isOnline()) {
            LOG.error("{} stays in {}: {}", partition(), current.directory().path(), reason.getMessage());
        }
        cancel();
    }

    private void end() {
        current.moveState().end();
        over = true;
    }
}
