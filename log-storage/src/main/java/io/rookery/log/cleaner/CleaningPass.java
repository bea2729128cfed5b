package io.rookery.log.cleaner;

import io.netty.buffer.ByteBuf;
import io.netty.buffer.Unpooled;
import io.rookery.log.CleanerConfig;
import io.rookery.log.checkpoint.LeaderEpochs;
import io.rookery.log.checkpoint.OffsetCheckpoint;
import io.rookery.log.local.LocalLog;
import io.rookery.log.segment.DiskTask;
import io.rookery.log.segment.Segment;
import io.rookery.protocol.ApiException;
import io.rookery.protocol.ErrorCode;
import io.rookery.protocol.records.RecordBatch;
import java.io.IOException;
import java.util.ArrayDeque;
import java.util.Collections;
import java.util.Comparator;
import java.util.Deque;
import java.util.List;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * One compaction of one log, in steps of about a buffer each. Only the steps that create or swap files take the maintenance
 * lock; if a truncation or a deletion came in between, the pass gives up. A segment that would come out as it is
 * stays, unless it is merged with its neighbours.
 */
final class CleaningPass implements AutoCloseable {
    private static final Logger LOG = LoggerFactory.getLogger(CleaningPass.class);

    /** A group whose first segment is being filtered only to see whether it would change. */
    private record DryRun(List<Segment> group, Runnable rewindFilter) {}

    private final LocalLog log;
    private final CleaningPlan plan;
    private final int stepBytes;
    private final OffsetMap keys;
    private final CompactionFilter filter;
    private final LeaderEpochs epochs;
    private final ByteBuf output = Unpooled.buffer();
    private int generation;
    private SegmentBatchIterator batches;
    /** Null until the keys are in the offset map. */
    private @Nullable Deque<List<Segment>> groups;

    private @Nullable SegmentRewrite rewrite;
    private @Nullable DryRun dryRun;
    private long rangeEnd;
    private boolean over;
    private boolean leftDirtyKeys;

    /** The caller holds the maintenance lock. */
    CleaningPass(LocalLog log, CleaningPlan plan, CleanerConfig config) throws IOException {
        this.log = log;
        this.plan = plan;
        stepBytes = Math.max(RecordBatch.HEADER_BYTES, config.ioBufferBytes() / config.threads() / 2);
        var outcomes = new TransactionOutcomes(log.segments().abortsIn(0, plan.end()));
        keys = new OffsetMap(plan.firstDirty(), config.dedupeBufferBytes() / config.threads(), config.loadFactor());
        synchronized (log.state()) {
            generation = log.state().generation();
            epochs = log.state().epochs();
            filter = new CompactionFilter(
                    keys,
                    plan.firstDirty(),
                    plan.end(),
                    // A truncation may yet make the last replicated batch a producer's last.
                    log.state().producers().summaries(log.highWatermark()),
                    outcomes,
                    log.context().clock().wallMillis(),
                    log.config().compaction().deleteRetentionMillis());
        }
        batches = new SegmentBatchIterator(log, plan.segments().from(plan.firstDirty()), plan.firstDirty(), stepBytes);
        log.cleaningState().beginPass();
    }

    LocalLog log() {
        return log;
    }

    boolean isOver() {
        return over;
    }

    /** Whether it finished, but its map could not hold all the dirty keys. */
    boolean leftDirtyKeys() {
        return leftDirtyKeys;
    }

    /** Returns the bytes that it read and wrote. */
    long step() {
        try {
            if (isCurrent()) {
                return groups == null ? buildOffsetMap() : clean(groups);
            }
        } catch (IOException failure) {
            if (isCurrent()) {
                log.directory().refuse(failure);
            }
        } catch (RuntimeException failure) {
            boolean lacksRoom =
                    failure instanceof ApiException refusal && refusal.code() == ErrorCode.KAFKA_STORAGE_ERROR;
            if (!lacksRoom && isCurrent()) {
                log.cleaningState().markUncleanable();
                LOG.error(
                        "{} will not be compacted until the broker restarts: {}",
                        log.partition(),
                        failure.getMessage(),
                        failure instanceof ApiException ? null : failure);
            }
        }
        over = true;
        return 0;
    }

    @Override
    public void close() {
        batches.close();
        keys.close();
        if (rewrite != null) {
            rewrite.abandon();
        }
        log.cleaningState().endPass();
    }

    private long buildOffsetMap() throws IOException {
        long bytes = 0;
        while (bytes < stepBytes) {
            RecordBatch batch = batches.next();
            if (batch == null || !filter.mapKeys(batch)) {
                batches.close();
                groups = new ArrayDeque<>(
                        plan.groups(filter.mappedEnd(), log.config().segments()));
                int last = plan.segments().indexOf(filter.mappedEnd() - 1);
                rangeEnd = last + 1 < plan.segments().count()
                        ? plan.segments().get(last + 1).baseOffset()
                        : plan.end();
                break;
            }
            bytes += batch.sizeInBytes();
        }
        return bytes;
    }

    private long clean(Deque<List<Segment>> waiting) throws IOException {
        if (rewrite != null) {
            return copy(rewrite);
        }
        if (dryRun != null) {
            return compare(dryRun, waiting);
        }
        List<Segment> group = waiting.poll();
        if (group == null || isWorthMerging(group)) {
            ifStillCurrent(() -> begin(group));
            return 0;
        }
        int largest = group.indexOf(largestOf(group));
        if (largest > 0) {
            // It outweighs all the others, so it gets a dry run of its own, whatever becomes of those before it.
            waiting.push(group.subList(largest, group.size()));
            waiting.push(group.subList(0, largest));
        } else {
            dryRun = new DryRun(group, filter.mark());
            batches = new SegmentBatchIterator(log, group.subList(0, 1), 0, stepBytes);
        }
        return 0;
    }

    /** Merging alone copies a segment only once that doubles it, so the copies of a byte and the segments stay few. */
    private static boolean isWorthMerging(List<Segment> group) {
        return group.size() > 1
                && group.stream().mapToLong(Segment::size).sum()
                        >= 2L * largestOf(group).size();
    }

    private static Segment largestOf(List<Segment> group) {
        return Collections.max(group, Comparator.comparingLong(Segment::size));
    }

    private long compare(DryRun current, Deque<List<Segment>> waiting) throws IOException {
        List<Segment> group = current.group();
        long bytes = 0;
        while (bytes < stepBytes) {
            RecordBatch batch = batches.next();
            if (batch == null) {
                dryRun = null;
                if (group.size() > 1) {
                    waiting.push(group.subList(1, group.size()));
                }
                break;
            }
            bytes += batch.sizeInBytes();
            filter.retain(batch, epochs::at, rangeEnd, output.clear(), abort -> {});
            if (!output.equals(batch.buffer().slice(batch.start(), batch.sizeInBytes()))) {
                dryRun = null;
                batches.close();
                current.rewindFilter().run();
                ifStillCurrent(() -> begin(group));
                break;
            }
        }
        return bytes;
    }

    private long copy(SegmentRewrite current) throws IOException {

        long bytes = 0;
        boolean more = true;
        output.clear();
        while (more && bytes < stepBytes) {
            RecordBatch batch = batches.next();
            more = batch != null;
            if (batch != null) {
                filter.retain(batch, epochs::at, rangeEnd, output, current::add);
                bytes += batch.sizeInBytes();
            }
        }
        bytes += output.readableBytes();
        current.append(output);
        if (!more) {
            current.finish();
            ifStillCurrent(() -> swap(current));
        }
        return bytes;
    }

    private void begin(@Nullable List<Segment> group) throws IOException {
        if (group != null) {
            batches = new SegmentBatchIterator(log, group, 0, stepBytes);
            rewrite = new SegmentRewrite(log, group);
            return;
        }
        log.cleaningState().onCompacted(filter.mappedEnd(), filter.earliestHorizon());
        log.directory().checkpoints().touch(OffsetCheckpoint.CLEANED_OFFSET);
        log.metadataFiles().deleteSpareSnapshots(log.segments());
        leftDirtyKeys = filter.mappedEnd() < plan.end();
        over = true;
        LOG.debug(
                "Compacted {} up to offset {}",
                log.partition(),
                log.cleaningState().cleanedOffset());
    }

    private void swap(SegmentRewrite finished) throws IOException {
        finished.swap();
        rewrite = null;
        generation++;
    }

    private void ifStillCurrent(DiskTask task) {
        log.cleaningState().noteTombstonesGone(filter.tombstonesGoneBelow());
        log.context().maintainIfUsable(() -> {
            // To go on without this group could drop a tombstone whose key the group still holds.
            if (isCurrent() && !log.directory().tryIfOpen(task)) {
                over = true;
            }
        });
    }

    private boolean isCurrent() {
        synchronized (log.state()) {
            return log.context().isUsable()
                    && log.state().generation() == generation
                    && !log.moveState().isMoving()
                    && log.damage().ranges().isEmpty()
                    && log.config().compaction().enabled()
                    && plan.end() <= log.heldOffset();
        }
    }
}
