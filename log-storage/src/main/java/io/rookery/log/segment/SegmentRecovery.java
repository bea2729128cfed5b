package io.rookery.log.segment;

import io.rookery.log.segment.IndexFile.Entry;
import io.rookery.protocol.records.RecordBatch;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.HashMap;
import java.util.Map;
import java.util.Optional;
import java.util.function.Consumer;

/**
 * Brings a segment's indexes and counters back in line with its batches, after a start or a truncation. Damage among the
 * trusted batches is no torn write, so it stays where it is, and is shown to the listener.
 */
public record SegmentRecovery(Segment segment, SegmentConfig config, Consumer<SegmentStretch> onDamage) {
    /** Stands for the offset below which all is trusted, after a clean stop. */
    public static final long TRUST_ALL = Long.MAX_VALUE;

    /** Whatever follows it, it starts a negative offset. */
    private static final byte NO_BATCH = -1;

    /**
     * Where a truncation to an offset falls in the file.
     *
     * @param endOffset where the damage ends that will be last in the file, or {@link SegmentView#UNKNOWN_END}
     * @param splitDamage the damaged stretch that has offsets on both sides of the cut
     */
    public record Cut(long offset, int position, long endOffset, Optional<SegmentStretch> splitDamage) {}

    /**
     * Reads from the last index entry below the trusted offset to the first bad batch. The batches from that offset on
     * are checked and shown to the visitor, perhaps twice. Whatever follows stays in the file until it is trimmed.
     * The aborts from that offset on are dropped: only the whole log can tell them again.
     *
     * @return whether the file holds nothing but good batches
     */
    public boolean recover(long trustedBelow, Consumer<RecordBatch> visitor) throws IOException {
        return recover(SegmentView.of(segment, segment.size(), SegmentView.UNKNOWN_END), trustedBelow, visitor);
    }

    private boolean recover(SegmentView file, long trustedBelow, Consumer<RecordBatch> visitor) throws IOException {
        int fileSize = file.size();
        long relativeLimit = trustedBelow - segment.baseOffset();
        // Kafka preallocates its indexes, so after its crash they end in zeros.
        Entry offset = segment.offsets.lastWhere(
                entry -> entry.key() < relativeLimit && entry.value() > 0 && entry.value() < fileSize);
        Entry time = segment.times.lastWhere(
                entry -> entry.value() < relativeLimit && (entry.key() != 0 || entry.value() != 0));
        boolean indexed = !offset.isPresent() || new IndexCheck(segment, fileSize).agreesOnOffset(offset);
        if (indexed) {
            scanFrom(offset, time, file, trustedBelow, visitor);
            indexed = segment.baseOffset() + Math.max(offset.key(), time.value()) < segment.endOffset() && agrees(time);
        }
        if (!indexed) {
            scanFrom(Entry.NONE, Entry.NONE, file, trustedBelow, visitor);
        }
        segment.noteFileSize(fileSize);
        segment.aborts()
                .keepBelow(Math.min(trustedBelow, segment.endOffset()), new SegmentSearch(segment, segment.size()));
        return segment.size() == fileSize;
    }

    /** Changes nothing. */
    public Cut planCut(long offset) throws IOException {
        long endOffset = SegmentView.UNKNOWN_END;
        try (CheckedScanner batches = new SegmentSearch(segment, segment.size()).scanFrom(offset)) {
            SegmentStretch next;
            while ((next = batches.next(offset)) != null && next.endOffset() <= offset) {
                // Once the batch after it is gone, nothing else tells where damage ends.
                endOffset = next.intact() ? SegmentView.UNKNOWN_END : next.endOffset();
            }
            return next != null && !next.intact() && next.baseOffset() < offset
                    ? new Cut(offset, next.from(), offset, Optional.of(next))
                    : new Cut(offset, next == null ? segment.size() : next.from(), endOffset, Optional.empty());
        }
    }

    /**
     * Drops the batches that reach the offset. Damage that does goes too, as it could later read as records beyond the
     * cut. Its offsets below the cut stay, as damage: a log that ended before them would pass for whole, and as a leader
     * it would make the other replicas cut committed records.
     */
    public void truncate(Cut cut) throws IOException {
        segment.data.cut(cut.position());
        segment.limitTo(cut.position());
        if (cut.splitDamage().isPresent()) {
            segment.write(ByteBuffer.wrap(new byte[] {NO_BATCH}));
            segment.limitTo(cut.position() + 1);
        }
        recover(SegmentView.of(segment, segment.size(), cut.endOffset()), cut.offset(), batch -> {});
    }

    /** Where one index is missing or cut, the other is of no use either. */
    public void forgetIndexes() throws IOException {
        segment.offsets.cutAfter(Entry.NONE);
        segment.times.cutAfter(Entry.NONE);
    }

    /** Rebuilds the indexes of a segment below the recovery point, and cuts nothing even if it is damaged. */
    public void reindex() throws IOException {
        int fileSize = segment.size();
        scanFrom(
                Entry.NONE,
                Entry.NONE,
                SegmentView.of(segment, fileSize, SegmentView.UNKNOWN_END),
                TRUST_ALL,
                batch -> {});
        segment.limitTo(fileSize);
        segment.indexMaxTimestamp();
        segment.sync();
    }

    private void scanFrom(Entry offset, Entry time, SegmentView file, long trustedBelow, Consumer<RecordBatch> visitor)
            throws IOException {
        segment.rewindTo(offset, time);
        if (file.size() == 0) {
            return;
        }
        int readBytes = trustedBelow == TRUST_ALL ? BatchScanner.HEADERS : BatchScanner.CONTENT;
        Map<Integer, SegmentStretch> damage = damageBelow(trustedBelow, file, offset.value());
        try (BatchScanner batches = segment.scan(offset.value(), file.size(), readBytes)) {
            while (nextPast(damage, batches) && follows(batches.header())) {
                boolean trusted = batches.header().lastOffset() < trustedBelow;
                if (!trusted && !batches.hasValidChecksum()) {
                    return;
                }
                segment.track(batches.header(), config);
                if (!trusted) {
                    visitor.accept(batches.headerOrMarker());
                }
            }
        }
    }

    /** By their positions, the damaged stretches that are known to end by the offset. */
    private static Map<Integer, SegmentStretch> damageBelow(long offset, SegmentView file, int position)
            throws IOException {
        Map<Integer, SegmentStretch> damage = new HashMap<>();
        try (CheckedScanner batches = file.scanAt(position, BatchScanner.HEADERS)) {
            SegmentStretch next;
            while (batches.nextOffset() < offset && (next = batches.next(CheckedScanner.HEADERS_ONLY)) != null) {
                if (!next.intact() && next.endOffset() <= offset && next.endOffset() != SegmentView.UNKNOWN_END) {
                    damage.put(next.from(), next);
                }
            }
        }
        return damage;
    }

    private boolean nextPast(Map<Integer, SegmentStretch> damage, BatchScanner batches) throws IOException {
        SegmentStretch damaged = damage.get(segment.size());
        if (damaged != null) {
            segment.trackDamage(damaged.bytes(), damaged.endOffset());
            batches.seek(damaged.to());
            onDamage.accept(damaged);
        }
        return batches.tryNext();
    }

    /** The checksum does not cover the base offset. */
    private boolean follows(RecordBatch batch) {
        return batch.baseOffset() >= segment.endOffset()
                && batch.lastOffset() >= batch.baseOffset()
                && segment.reaches(batch.lastOffset());
    }

    /** A torn entry can pass for one from before the trusted offset. */
    private boolean agrees(Entry time) throws IOException {
        return time.isPresent()
                ? new IndexCheck(segment, segment.size()).agreesOnTime(time)
                : segment.maxTimestamp() < 0;
    }
}
