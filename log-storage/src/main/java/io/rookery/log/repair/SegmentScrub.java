package io.rookery.log.repair;

import io.rookery.log.local.LocalLog;
import io.rookery.log.segment.CheckedScanner;
import io.rookery.log.segment.IndexAudit;
import io.rookery.log.segment.Segment;
import io.rookery.log.segment.SegmentStretch;
import io.rookery.log.segment.SegmentView;
import io.rookery.protocol.records.RecordBatch;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Checks every batch and index entry of one segment, in steps. What it finds is noted in the log. One thread uses it. */
public final class SegmentScrub implements AutoCloseable {
    private static final Logger LOG = LoggerFactory.getLogger(SegmentScrub.class);
    private static final int READ_BYTES = 512 << 10;

    private final LocalLog log;
    private final SegmentView view;
    private final IndexAudit indexes;
    private final AbortAudit aborts;
    private final CheckedScanner batches;
    private final List<SegmentStretch> damage = new ArrayList<>();
    private boolean over;
    private boolean wrongIndex;

    /** The caller holds the maintenance lock. */
    SegmentScrub(LocalLog log, Segment segment, boolean uncached) throws IOException {
        this.log = log;
        // Read first, so that every entry has its marker in the view.
        aborts = new AbortAudit(log, segment);
        boolean written;
        synchronized (log.state()) {
            view = log.state().viewOf(segment);
            boolean active = segment == log.segments().active();
            indexes = new IndexAudit(view, !active);
            written = active && log.isRecent(view.endOffset() - 1);
        }
        // A direct read locks the file against appends until the device has answered.
        batches = uncached && !written ? view.scanUncached(READ_BYTES) : view.scanAt(0, READ_BYTES);
    }

    /** Where the segment's offsets end. */
    public long endOffset() {
        return view.endOffset();
    }

    public boolean isOver() {
        return over;
    }

    /** Whether it has found damaged records. */
    public boolean hasFoundDamage() {
        return damage.stream().anyMatch(SegmentStretch::hasOffsets);
    }

    public boolean hasFoundWrongIndex() {
        return wrongIndex;
    }

    /** Slow. Checks about so many bytes, and returns how many. It is refused once the segment has been cut or replaced. */
    public int step(int maxBytes) {
        int from = batches.position();
        SegmentWork.run(log, view, () -> {
            while (!over && batches.position() - from < maxBytes) {
                checkNext();
            }
        });
        return batches.position() - from;
    }

    @Override
    public void close() {
        batches.close();
    }

    SegmentDamage result() {
        return new SegmentDamage(
                view,
                damage.stream()
                        .sorted(Comparator.comparingInt(SegmentStretch::from))
                        .toList());
    }

    private void checkNext() throws IOException {
        SegmentStretch next = batches.next(0);
        if (next == null) {
            finish();
        } else if (next.intact()) {
            RecordBatch batch = batches.headerOrMarker(next);
            aborts.add(batch);
            indexes.add(next, batch);
        } else {
            aborts.addDamage(next);
            indexes.add(next, null);
            note(next);
        }
    }

    private void finish() throws IOException {
        List<SegmentStretch> found = List.copyOf(damage);
        // A batch next to damage is looked at again once that is mended.
        indexes.finish().stream()
                .filter(doubted ->
                        found.stream().noneMatch(other -> other.to() >= doubted.from() && other.from() <= doubted.to()))
                .forEach(this::note);
        // Beside damaged batches an index may well be right, and their repair rebuilds it anyway.
        wrongIndex = damage.isEmpty() && (indexes.isWrong() || aborts.isWrong());
        synchronized (log.state()) {
            if (wrongIndex
                    && log.state().holds(view)
                    && !log.damage().flawedSegments().contains(view.baseOffset())) {
                LOG.warn(
                        "An index of segment {} in {} is damaged, and will be rebuilt",
                        view.baseOffset(),
                        log.context().path());
                log.damage().noteFlaw(view.segment());
            }
        }
        over = true;
    }

    private void note(SegmentStretch damaged) {
        damage.add(damaged);
        synchronized (log.state()) {
            if (log.state().holds(view)) {
                log.damage().note(view.segment(), damaged);
            }
        }
    }
}
