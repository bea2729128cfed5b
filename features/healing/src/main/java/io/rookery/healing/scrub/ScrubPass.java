package io.rookery.healing.scrub;

import io.rookery.log.manager.LogManager;
import io.rookery.log.repair.LogRepair;
import io.rookery.log.repair.SegmentScrub;
import io.rookery.protocol.ApiException;
import io.rookery.protocol.TopicPartition;
import io.rookery.protocol.message.ScrubLogsResponse;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ConcurrentSkipListMap;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;

/** Checks some logs once, a segment after the other. One thread advances it, and any may ask how far it is. */
final class ScrubPass implements AutoCloseable {
    /** What a log costs besides its bytes, so that thousands of empty ones are spread out too. */
    static final int BYTES_PER_LOG = 16 << 10;

    private static final int MAX_REFUSALS = 20;

    private final LogManager logs;
    private final Deque<TopicPartition> waiting;
    private final int replicas;
    private final long totalBytes;
    private final Map<TopicPartition, ScrubLogsResponse.Finding> findings = new ConcurrentSkipListMap<>();
    private @Nullable SegmentScrub segment;
    private long offset;

    /** Where the log in hand ended when its turn came. What is appended later waits for the next pass. */
    private long endOffset = -1;

    private int refusals;
    private final AtomicLong checkedBytes = new AtomicLong();
    private volatile boolean done;

    /** The offset is where it starts in the first log. */
    ScrubPass(LogManager logs, List<TopicPartition> partitions, long offset) {
        this.logs = logs;
        this.offset = offset;
        waiting = new ArrayDeque<>(partitions);
        replicas = partitions.size();
        totalBytes = bytesOf(logs, partitions);
        done = partitions.isEmpty();
    }

    static long bytesOf(LogManager logs, List<TopicPartition> partitions) {
        return partitions.stream()
                .flatMap(id -> logs.repairOf(id).stream())
                .mapToLong(LogRepair::bytes)
                .sum();
    }

    boolean isDone() {
        return done;
    }

    boolean isInSegment() {
        return segment != null;
    }

    /** The log in hand, unless it is done. */
    Optional<TopicPartition> partition() {
        return Optional.ofNullable(waiting.peek());
    }

    /** Where the segment in hand, or the next one, starts. */
    long offset() {
        return offset;
    }

    long checkedBytes() {
        return checkedBytes.get();
    }

    ScrubLogsResponse.Builder progress() {
        boolean finished = done;
        long checked = checkedBytes();
        return ScrubLogsResponse.builder()
                .isDone(finished)
                .totalBytes(finished ? checked : Math.max(totalBytes, checked))
                .checkedBytes(checked)
                .replicas(replicas)
                .findings(List.copyOf(findings.values()));
    }

    /** Slow. Returns what the step has cost, in bytes. */
    long step(int maxBytes) {
        TopicPartition id = waiting.element();
        Optional<LogRepair> log = logs.repairOf(id);
        if (log.isEmpty() || refusals >= MAX_REFUSALS) {
            // A log that has been deleted meanwhile needs no check.
            if (log.isPresent() || logs.isOffline(id)) {
                note(id, finding -> finding.toBuilder().isChecked(false).build());
            }
            return nextLog();
        }
        try {
            return advance(id, log.get(), maxBytes);
        } catch (ApiException refusal) {
            // The segment was cut, compacted or moved. Whatever holds its offsets now is checked in its place.
            close();
            refusals++;
            return BYTES_PER_LOG;
        }
    }

    @Override
    public void close() {
        if (segment != null) {
            segment.close();
            segment = null;
        }
    }

    private long advance(TopicPartition id, LogRepair log, int maxBytes) {
        endOffset = endOffset < 0 ? log.log().endOffset() : endOffset;
        if (segment == null && offset < endOffset) {
            segment = log.scrubFrom(offset).orElse(null);
        }
        SegmentScrub current = segment;
        if (current == null) {
            return nextLog();
        }
        int bytes = current.step(maxBytes);
        checkedBytes.addAndGet(bytes);
        if (current.isOver()) {
            if (current.hasFoundDamage()) {
                note(
                        id,
                        finding -> finding.toBuilder()
                                .damagedSegments(finding.damagedSegments() + 1)
                                .build());
            } else if (current.hasFoundWrongIndex()) {
                note(
                        id,
                        finding -> finding.toBuilder()
                                .wrongIndexes(finding.wrongIndexes() + 1)
                                .build());
            }
            offset = current.endOffset();
            refusals = 0;
            close();
        }
        return bytes;
    }

    private long nextLog() {
        close();
        waiting.remove();
        offset = 0;
        endOffset = -1;
        refusals = 0;
        done = waiting.isEmpty();
        return BYTES_PER_LOG;
    }

    private void note(TopicPartition id, UnaryOperator<ScrubLogsResponse.Finding> change) {
        findings.put(
                id,
                change.apply(findings.getOrDefault(
                        id, new ScrubLogsResponse.Finding(id.topic(), id.partition(), 0, 0, true))));
    }
}
