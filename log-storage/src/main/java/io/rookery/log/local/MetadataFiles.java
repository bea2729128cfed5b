package io.rookery.log.local;

import com.google.errorprone.annotations.concurrent.GuardedBy;
import io.rookery.log.checkpoint.LeaderEpochs;
import io.rookery.log.directory.OffloadMark;
import io.rookery.log.directory.TopicIdFile;
import io.rookery.log.producer.ProducerSnapshot;
import io.rookery.log.producer.SnapshotFiles;
import io.rookery.log.segment.LogSegments;
import io.rookery.protocol.Uuid;
import io.rookery.runtime.DiskShortage;
import java.io.IOException;
import java.util.function.LongPredicate;
import org.jspecify.annotations.Nullable;

/**
 * The small files beside a log's segments: its topic id, leader epochs, producer snapshots and offload mark. The caller
 * syncs the directory. Whoever calls it under the roll lock or the append lock must already hold the maintenance lock.
 */
public final class MetadataFiles {
    private final LogContext context;
    private final Object maintenanceLock;
    private volatile Uuid topicId;
    private volatile boolean offloaded;

    @GuardedBy("maintenanceLock")
    private boolean topicIdUnsynced;

    @GuardedBy("maintenanceLock")
    private @Nullable LeaderEpochs storedEpochs;

    @GuardedBy("maintenanceLock")
    private SnapshotFiles snapshots;

    /** The stored epochs are null if their file is missing or damaged. */
    public MetadataFiles(
            LogContext context,
            Uuid topicId,
            @Nullable LeaderEpochs storedEpochs,
            SnapshotFiles snapshots,
            boolean isSynced) {
        this.context = context;
        this.topicId = topicId;
        this.storedEpochs = storedEpochs;
        this.snapshots = snapshots;
        maintenanceLock = context.maintenanceLock();
        topicIdUnsynced = !isSynced && !topicId.isZero();
    }

    Uuid topicId() {
        return topicId;
    }

    void storeTopicId(Uuid id) throws IOException {
        synchronized (maintenanceLock) {
            TopicIdFile.write(context.disk(), context.path(), id);
            topicId = id;
            topicIdUnsynced = true;
        }
    }

    boolean isTopicIdUnsynced() {
        synchronized (maintenanceLock) {
            return topicIdUnsynced;
        }
    }

    void syncTopicId() throws IOException {
        synchronized (maintenanceLock) {
            if (topicIdUnsynced) {
                TopicIdFile.sync(context.disk(), context.path(), topicId);
                topicIdUnsynced = false;
            }
        }
    }

    /** Stores the epochs that start below the offset, unless the file has just those. */
    void storeEpochs(LeaderEpochs all, long belowOffset) throws IOException {
        synchronized (maintenanceLock) {
            LeaderEpochs epochs = all.below(belowOffset);
            if (storedEpochs == null ? belowOffset > 0 : !epochs.equals(storedEpochs)) {
                epochs.write(context.disk(), context.path());
                storedEpochs = epochs;
            }
        }
    }

    /** As {@link #storeEpochs}. Without room for a shorter file, the stale one goes: a start finds the epochs in the batches. */
    void shortenEpochs(LeaderEpochs all, long belowOffset) throws IOException {
        synchronized (maintenanceLock) {
            try {
                storeEpochs(all, belowOffset);
            } catch (IOException failure) {
                if (!DiskShortage.isOfRoom(failure)) {
                    throw failure;
                }
                LeaderEpochs.delete(context.disk(), context.path());
                storedEpochs = null;
            }
        }
    }

    void forgetEpochs() throws IOException {
        synchronized (maintenanceLock) {
            if (storedEpochs != null) {
                shortenEpochs(LeaderEpochs.NONE, 0);
            }
        }
    }

    boolean hasEpochsFrom(long offset) {
        synchronized (maintenanceLock) {
            return storedEpochs != null && !storedEpochs.equals(storedEpochs.below(offset));
        }
    }

    /** The offset of the latest snapshot, or -1. */
    public long latestSnapshot() {
        synchronized (maintenanceLock) {
            return snapshots.latest();
        }
    }

    public SnapshotFiles.Restored restoreSnapshot(long maxOffset) throws IOException {
        synchronized (maintenanceLock) {
            return snapshots.restore(maxOffset);
        }
    }

    public boolean hasSnapshot(long offset) {
        synchronized (maintenanceLock) {
            return snapshots.has(offset);
        }
    }

    public boolean isOffloaded() {
        return offloaded;
    }

    /** For a load that has found the {@link OffloadMark}. */
    public void noteOffloaded() {
        offloaded = true;
    }

    public void markOffloaded() throws IOException {
        if (!offloaded) {
            OffloadMark.write(context.disk(), context.path());
            offloaded = true;
        }
    }

    public void unmarkOffloaded() throws IOException {
        OffloadMark.delete(context.disk(), context.path());
        offloaded = false;
    }

    public void writeSnapshot(ProducerSnapshot snapshot) throws IOException {
        synchronized (maintenanceLock) {
            snapshots.write(snapshot);
        }
    }

    /** Returns whether there was any to delete. */
    boolean deleteSnapshots(LongPredicate unwanted) throws IOException {
        synchronized (maintenanceLock) {
            return snapshots.deleteWhere(unwanted);
        }
    }

    /** Keeps those at the start of a segment, and all from the one that a recovery would now begin with. */
    public void deleteSpareSnapshots(LogSegments segments) throws IOException {
        long needed = latestSnapshot();
        deleteSnapshots(offset ->
                offset < needed && segments.get(segments.indexOf(offset)).baseOffset() != offset);
    }

    /** Takes over the durable files of a future log, whose directory has become this log's. */
    void adopt(MetadataFiles future) {
        synchronized (maintenanceLock) {
            synchronized (future.maintenanceLock) {
                snapshots = future.snapshots.in(context.path());
                storedEpochs = future.storedEpochs;
                offloaded = future.offloaded;
                topicIdUnsynced = false;
            }
        }
    }
}
