package io.rookery.log.repair;

import static java.util.Objects.requireNonNull;

import io.netty.buffer.ByteBuf;
import io.netty.buffer.Unpooled;
import io.rookery.log.DamagedRange;
import io.rookery.log.cleaner.SegmentRewrite;
import io.rookery.log.local.LocalLog;
import io.rookery.log.segment.AbortedTransaction;
import io.rookery.log.segment.BatchScanner;
import io.rookery.log.segment.CheckedScanner;
import io.rookery.log.segment.SegmentStretch;
import io.rookery.log.segment.SegmentView;
import io.rookery.protocol.ApiException;
import io.rookery.protocol.ErrorCode;
import io.rookery.protocol.records.BatchBuilder;
import io.rookery.protocol.records.Marker;
import io.rookery.protocol.records.RecordBatch;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;

/**
 * Writes a segment again, with other batches in the place of some stretches, and with new indexes. The new files take
 * the place of the old as compaction's do, so a crash leaves one or the other. The stretches are dealt with in order,
 * and every batch that is written is checked first. Its methods are slow, and one thread at a time calls them.
 */
public final class SegmentPatch implements AutoCloseable {
    private static final int CHUNK_BYTES = 1 << 20;

    private final LocalLog log;
    private final SegmentView view;
    private final AbortAudit aborts;
    private final CheckedScanner source;
    private final SegmentRewrite rewrite;
    private final ByteBuf chunk = Unpooled.buffer();
    private final List<DamagedRange> remaining = new ArrayList<>();
    private long nextOffset;
    private long firstChange = Long.MAX_VALUE;
    private long lastChangeEnd;
    private boolean swapped;

    /** The caller holds the maintenance lock, and no other rewrite is under way. */
    SegmentPatch(LocalLog log, SegmentView view) throws IOException {
        this.log = log;
        this.view = view;
        nextOffset = view.baseOffset();
        aborts = new AbortAudit(log, view.segment());
        source = view.scanAt(0, BatchScanner.CONTENT);
        try {
            rewrite = new SegmentRewrite(log, List.of(view.segment()));
        } catch (IOException failure) {
            source.close();
            throw failure;
        }
        log.cleaningState().beginPass();
    }

    /** Copies the batches before the stretch, and leaves it out. What {@link #append} gets next takes its place. */
    public void replace(SegmentStretch stretch) {
        passOver(stretch);
        firstChange = Math.min(firstChange, stretch.baseOffset());
        lastChangeEnd = stretch.endOffset();
    }

    /** Whole batches for the stretch that is being replaced. They get the leader epochs of this log's history. */
    public void append(ByteBuf batches) {
        SegmentWork.run(log, view, () -> {
            for (RecordBatch batch : RecordBatch.allIn(batches)) {
                if (!batch.hasValidChecksum()
                        || batch.baseOffset() < nextOffset
                        || batch.lastOffset() >= source.nextOffset()) {
                    throw new ApiException(
                            ErrorCode.CORRUPT_MESSAGE,
                            "The batch at offset %d does not fit the damaged range.".formatted(batch.baseOffset()));
                }
                int epoch = view.epochs().applyAsInt(batch.lastOffset());
                if (epoch >= 0 && !batch.isOld()) {
                    batch.place(batch.baseOffset(), epoch);
                }
                write(batch);
            }
        });
    }

    /**
     * Gives up offsets of the stretch that is being replaced. Empty batches stand for them, so that readers and
     * followers pass. The abort markers among them are written again, or readers would drop later transactions too.
     */
    public void appendNothing(DamagedRange lost) {
        long from = lost.from();
        for (AbortedTransaction abort : aborts.storedIn(lost.from(), lost.to())) {
            appendEmpty(from, abort.markerOffset());
            var marker = new Marker(abort.producerId(), aborts.epochOf(abort.producerId()), 0, false);
            appendAt(abort.markerOffset(), marker.toBatch(log.context().clock().wallMillis()));
            from = abort.markerOffset() + 1;
        }
        appendEmpty(from, lost.to());
    }

    /**
     * Copies the batches before the stretch, and the stretch as it is, for a later repair. It refuses one that cannot be
     * read: the device may yet give those bytes, but only from the old file.
     */
    public void keep(SegmentStretch damaged) {
        passOver(damaged);
        aborts.addDamage(damaged);
        remaining.add(new DamagedRange(damaged.baseOffset(), damaged.endOffset()));
        nextOffset = damaged.endOffset();
        SegmentWork.run(log, view, this::flush);
        if (damaged.bytes() == 0) {
            // Only the old index shows that batches are gone here. A byte that is no batch keeps it from being a gap.
            SegmentWork.run(
                    log, view, () -> rewrite.appendDamaged(Unpooled.wrappedBuffer(new byte[1]), damaged.endOffset()));
        }
        for (long at = damaged.from(); at < damaged.to(); at += CHUNK_BYTES) {
            int from = (int) at;
            SegmentWork.run(log, view, () -> {
                ByteBuf bytes = view.bytesIfReadable(from, Math.min(CHUNK_BYTES, damaged.to() - from))
                        .orElseThrow(
                                () -> SegmentWork.busy("Damage that has no copy cannot be read, and would be lost."));
                // A start that finishes the swap would otherwise believe these offsets, and delete the segments below
                // them.
                if (from == damaged.from() && RecordBatch.first(bytes).hasHeader()) {
                    RecordBatch.first(bytes).invalidate();
                }
                rewrite.appendDamaged(bytes, damaged.endOffset());
            });
        }
    }

    /** Copies the rest, and makes the new files the log's. */
    public void commit() {
        copyUpTo(view.size());
        // Readers get past a gap only if a batch follows it.
        if (lastChangeEnd == log.endOffset() && nextOffset < lastChangeEnd) {
            appendEmpty(view.endOffset() - 1, view.endOffset());
        }
        SegmentWork.run(log, view, () -> {
            flush();
            aborts.expected().forEach(rewrite::add);
            rewrite.finish();
            rewrite.keepFileTime();
        });
        log.context().attempt(this::swap);
    }

    /** Drops the new files, unless they have become the log's. */
    @Override
    public void close() {
        source.close();
        if (!swapped) {
            rewrite.abandon();
        }
        log.cleaningState().endPass();
    }

    private void swap() throws IOException {
        SegmentWork.requireHeld(log, view);
        // A recovery checks what lies above the recovery point, and would cut the log at damage that is kept.
        if (log.flusher().recoveryPoint() < view.endOffset()) {
            throw SegmentWork.busy("The segment is not yet durable.");
        }
        if (rewrite.size() != view.size()) {
            // The other replica's compaction may have dropped some.
            log.cleaningState().noteTombstonesGone(lastChangeEnd);
        }
        rewrite.swap();
        swapped = true;
        log.context().requireUsable();
        log.moveState().onCut(firstChange);
        long unreplayedFrom = log.damage().unreplayedFrom();
        if (unreplayedFrom < view.endOffset()) {
            log.replayProducers(unreplayedFrom);
        }
        synchronized (log.state()) {
            log.damage().forget(view.baseOffset(), view.endOffset(), remaining);
        }
        log.damage().store();
    }

    private void passOver(SegmentStretch stretch) {
        copyUpTo(stretch.from());
        source.resumeAt(stretch.to(), stretch.endOffset());
    }

    private void copyUpTo(int position) {
        while (source.position() < position) {
            long stepEnd = Math.min(position, (long) source.position() + CHUNK_BYTES);
            SegmentWork.run(log, view, () -> {
                while (source.position() < stepEnd) {
                    copyNext();
                }
            });
        }
    }

    private void copyNext() throws IOException {
        SegmentStretch next = requireNonNull(source.next(0));
        if (next.intact()) {
            write(source.whole(next));
            return;
        }
        synchronized (log.state()) {
            SegmentWork.requireHeld(log, view);
            log.damage().note(view.segment(), next);
        }
        throw SegmentWork.busy("More damage has appeared.");
    }

    private void appendEmpty(long from, long to) {
        if (from < to) {
            appendAt(from, BatchBuilder.withoutRecords(Math.toIntExact(to - from)));
        }
    }

    private void appendAt(long offset, ByteBuf batch) {
        try {
            RecordBatch.first(batch).place(offset, 0);
            append(batch);
        } finally {
            batch.release();
        }
    }

    private void write(RecordBatch batch) throws IOException {
        if ((long) rewrite.size() + chunk.readableBytes() + batch.sizeInBytes() > Integer.MAX_VALUE) {
            throw new ApiException(ErrorCode.RECORD_LIST_TOO_LARGE, "The mended segment would exceed 2 GiB.");
        }
        aborts.add(batch);
        chunk.writeBytes(batch.buffer(), batch.start(), batch.sizeInBytes());
        nextOffset = batch.lastOffset() + 1;
        if (chunk.readableBytes() >= CHUNK_BYTES) {
            flush();
        }
    }

    private void flush() throws IOException {
        rewrite.append(chunk);
        chunk.clear();
    }
}
