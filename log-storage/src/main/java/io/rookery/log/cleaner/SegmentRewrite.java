package io.rookery.log.cleaner;

import io.netty.buffer.ByteBuf;
import io.rookery.log.checkpoint.OffsetCheckpoint;
import io.rookery.log.local.LocalLog;
import io.rookery.log.segment.AbortedTransaction;
import io.rookery.log.segment.Segment;
import io.rookery.log.segment.SegmentConfig;
import io.rookery.log.segment.SegmentFileName.Stage;
import io.rookery.log.segment.SegmentSearch;
import io.rookery.protocol.records.RecordBatch;
import io.rookery.runtime.Disk;
import java.io.IOException;
import java.util.List;

/** A new segment that takes the place of a run of old ones, such that a crash at any point leaves one or the other. */
public final class SegmentRewrite {
    private final LocalLog log;
    private final List<Segment> sources;
    private final SegmentConfig config;
    private final Segment target;
    private final int movesAtStart;

    /** The caller holds the maintenance lock, so the files cannot land in a later log of this name. */
    public SegmentRewrite(LocalLog log, List<Segment> sources) throws IOException {
        this.log = log;
        this.sources = sources;
        movesAtStart = log.moveState().completedMoves();
        config = log.config().segments();
        target = new Segment(
                        log.context().files(),
                        log.context().path(),
                        sources.get(0).baseOffset(),
                        Stage.CLEANED)
                .create(0);
        target.createIndexes();
    }

    public void append(ByteBuf batches) throws IOException {
        if (!batches.isReadable()) {
            return;
        }
        log.directory().freeSpace().takeForCopy(batches.readableBytes());
        target.write(batches.nioBuffer());
        while (batches.isReadable()) {
            RecordBatch batch = RecordBatch.first(batches);
            target.track(batch, config);
            batches.skipBytes(batch.sizeInBytes());
        }
        if (target.hasIndexChunk()) {
            target.writeIndexes();
        }
    }

    /** Bytes that hold no intact batch, and stand for the offsets below this one. */
    public void appendDamaged(ByteBuf bytes, long nextOffset) throws IOException {
        log.directory().freeSpace().takeForCopy(bytes.readableBytes());
        target.write(bytes.nioBuffer());
        target.trackDamage(bytes.readableBytes(), nextOffset);
    }

    public int size() {
        return target.size();
    }

    public void add(AbortedTransaction abort) {
        target.aborts().add(abort);
    }

    public void finish() throws IOException {
        target.indexMaxTimestamp();
        target.sync();
    }

    /** The caller holds the maintenance lock. */
    public void swap() throws IOException {
        // A recovery that began below these segments would take their gaps for lost batches.
        log.directory().checkpoints().writeChanged(List.of(OffsetCheckpoint.RECOVERY_POINT));
        // Where the file's time is the records' age, each pass would otherwise put off their retention.
        if (new SegmentAge(target, log.config(), log.context().clock().wallMillis()).dependsOnFileTime()) {
            keepFileTime();
        }
        log.directory().runThrough(this::exchange);
    }

    /** Called after the last write. */
    public void keepFileTime() throws IOException {
        long lastWriteMillis = 0;
        for (Segment source : sources) {
            lastWriteMillis = Math.max(lastWriteMillis, new SegmentSearch(source, 0).modifiedMillis());
        }
        target.setModifiedMillis(lastWriteMillis);
    }

    private void exchange() throws IOException {
        Disk disk = log.context().disk();
        target.moveTo(Stage.SWAP);
        disk.syncDirectory(log.context().path());
        log.state().replace(sources, List.of(target));
        for (Segment source : sources) {
            log.directory().deleter().discard(source, log.config().fileDeleteDelayMillis());
        }
        disk.syncDirectory(log.context().path());
        target.moveTo(Stage.LIVE);
        disk.syncDirectory(log.context().path());
    }

    /** For a rewrite that will not be swapped in. If its directory is gone, the files go with that. */
    public void abandon() {
        log.context().maintainIfUsable(() -> {
            if (log.moveState().completedMoves() == movesAtStart) {
                log.directory().deleter().discard(target, 0);
            }
        });
        target.retire();
    }
}
