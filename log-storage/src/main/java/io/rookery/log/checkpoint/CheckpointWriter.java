package io.rookery.log.checkpoint;

import static java.util.Objects.requireNonNull;

import com.google.errorprone.annotations.concurrent.GuardedBy;
import io.rookery.log.segment.DiskTask;
import io.rookery.protocol.TopicPartition;
import io.rookery.runtime.Disk;
import io.rookery.runtime.DiskShortage;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.EnumMap;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicLong;

/** Writes a directory's checkpoints, each only when it has changed. It takes no lock of any log. */
public final class CheckpointWriter {
    // Far more than the file holds, so that writing it early adds little to the disk's work.
    private static final long MAX_UNRECORDED_BYTES = 64 << 20;

    private final Disk disk;
    private final Path directory;
    private final Map<TopicPartition, ? extends CheckpointedLog> logs;
    private final Map<OffsetCheckpoint, AtomicBoolean> changed = new EnumMap<>(OffsetCheckpoint.class);
    /** Logs for which the files may vouch wrongly: those that were deleted, and those that are about to be cut. */
    private final Set<TopicPartition> outdated = ConcurrentHashMap.newKeySet();

    private final AtomicLong unrecordedBytes = new AtomicLong();

    @GuardedBy("this")
    private boolean begun;

    private volatile boolean overdue;

    public CheckpointWriter(Disk disk, Path directory, Map<TopicPartition, ? extends CheckpointedLog> logs) {
        this.disk = disk;
        this.directory = directory;
        this.logs = logs;
        for (OffsetCheckpoint checkpoint : OffsetCheckpoint.values()) {
            changed.put(checkpoint, new AtomicBoolean());
        }
    }

    /** Notes that a log's offset has moved. */
    public void touch(OffsetCheckpoint checkpoint) {
        AtomicBoolean flag = requireNonNull(changed.get(checkpoint));
        if (!flag.get()) {
            flag.set(true);
        }
    }

    /** Notes that a log's recovery point has moved past segments of this size. */
    public void onRecoveryPointAdvanced(long bytes) {
        touch(OffsetCheckpoint.RECOVERY_POINT);
        unrecordedBytes.addAndGet(bytes);
    }

    /** Writes the recovery points ahead of their time, if a start after a crash would otherwise check much in vain. */
    public void writeIfFarBehind() throws IOException {
        long bytes = unrecordedBytes.get();
        if (bytes >= MAX_UNRECORDED_BYTES) {
            writeIfChanged(OffsetCheckpoint.RECOVERY_POINT);
            unrecordedBytes.addAndGet(-bytes);
        }
    }

    /** The log must already be gone from the directory's logs. */
    public void onDeletion(TopicPartition partition) {
        outdated.add(partition);
        changed.keySet().forEach(this::touch);
    }

    /** Notes that a log's offsets have been lowered. It waits for any write that may have seen the old ones. */
    public synchronized void onLowering(TopicPartition partition) {
        outdated.add(partition);
    }

    /** Makes sure that nothing stored for records that are gone can reach those that take their place. */
    public void settle(TopicPartition partition) throws IOException {
        if (outdated.contains(partition)) {
            writeAll();
        }
    }

    /** Replaces the files that differ from the logs as they were loaded. Until then, writing would drop entries. */
    public synchronized void begin(CheckpointedOffsets stored) throws IOException {
        begun = true;
        for (OffsetCheckpoint checkpoint : OffsetCheckpoint.values()) {
            Map<TopicPartition, Long> before = new HashMap<>(stored.of(checkpoint));
            before.values().removeIf(offset -> offset == 0);
            if (!stored.has(checkpoint) || !before.equals(offsets(checkpoint))) {
                touch(checkpoint);
            }
        }
        writeOrPutOff(() -> writeChanged(List.of(OffsetCheckpoint.values())));
    }

    /** As {@link #settle}, for a change that cannot be undone. A shortage makes the files {@link #areOverdue overdue}. */
    public synchronized void settleOrPutOff(TopicPartition partition) throws IOException {
        writeOrPutOff(() -> settle(partition));
    }

    /** Whether the files may vouch for offsets beyond a log's end. That is harmless only while no log grows or rolls. */
    public boolean areOverdue() {
        return overdue;
    }

    public void writeIfOverdue() throws IOException {
        if (overdue) {
            writeAll();
        }
    }

    private void writeOrPutOff(DiskTask write) throws IOException {
        try {
            write.run();
        } catch (IOException failure) {
            if (DiskShortage.behind(failure).isEmpty()) {
                throw failure;
            }
            overdue = true;
        }
    }

    public synchronized void writeAll() throws IOException {
        List<TopicPartition> settled = List.copyOf(outdated);
        changed.keySet().forEach(this::touch);
        writeChanged(List.of(OffsetCheckpoint.values()));
        settled.forEach(outdated::remove);
        overdue = false;
    }

    /** Also settles the outdated logs, so that they cannot pile up. */
    public void writeIfChanged(OffsetCheckpoint checkpoint) throws IOException {
        if (outdated.isEmpty()) {
            writeChanged(List.of(checkpoint));
        } else {
            writeAll();
        }
    }

    public synchronized void writeChanged(List<OffsetCheckpoint> checkpoints) throws IOException {
        if (!begun) {
            return;
        }
        List<OffsetCheckpoint> due = checkpoints.stream()
                .filter(checkpoint -> requireNonNull(changed.get(checkpoint)).getAndSet(false))
                .toList();
        try {
            for (OffsetCheckpoint checkpoint : due) {
                List<String> lines = new ArrayList<>();
                offsets(checkpoint)
                        .forEach((id, offset) -> lines.add(id.topic() + " " + id.partition() + " " + offset));
                CheckpointText.write(disk, directory.resolve(checkpoint.fileName()), lines);
            }
            if (!due.isEmpty()) {
                disk.syncDirectory(directory);
            }
        } catch (IOException failure) {
            due.forEach(this::touch);
            throw failure;
        }
    }

    /** A missing entry reads as 0, so logs that were never written to take no line. */
    private Map<TopicPartition, Long> offsets(OffsetCheckpoint checkpoint) {
        Map<TopicPartition, Long> offsets = new LinkedHashMap<>();
        logs.forEach((partition, log) -> {
            long offset = log.offsetFor(checkpoint);
            if (offset > 0) {
                offsets.put(partition, offset);
            }
        });
        return offsets;
    }
}
