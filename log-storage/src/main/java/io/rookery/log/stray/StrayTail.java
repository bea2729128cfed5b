package io.rookery.log.stray;

import io.rookery.log.directory.LogDirectory;
import io.rookery.log.segment.Segment;
import io.rookery.protocol.TopicPartition;
import io.rookery.protocol.Uuid;
import io.rookery.runtime.Disk;
import java.io.IOException;
import java.nio.file.Path;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** A stray log in the making, which takes the batches that a log is about to lose from its end. */
public final class StrayTail {
    private static final Logger LOG = LoggerFactory.getLogger(StrayTail.class);

    private final StrayStore store;
    private final Disk disk;
    private final TopicPartition partition;
    private final Path path;

    private StrayTail(StrayStore store, StrayLog planned) {
        this.store = store;
        disk = store.directory().context().disk();
        partition = planned.partition();
        path = planned.path();
    }

    public static StrayTail begin(
            StrayStore store, TopicPartition partition, Uuid topicId, StrayLog.Cause cause, StrayLog.Offsets offsets)
            throws IOException {
        StrayLog planned = store.plan(partition, topicId, cause, offsets);
        LogDirectory directory = store.directory();
        directory.context().disk().createDirectories(planned.path());
        StrayFile.write(directory.context().disk(), planned.path(), planned);
        directory.onNamesChanged();
        directory.syncNames();
        return new StrayTail(store, planned);
    }

    /** For the segment that stays in the log, and is cut. If the copy fails, the whole stray log is withdrawn. */
    public void copy(Segment segment, int fromPosition, int toPosition) throws IOException {
        try {
            segment.copyInto(path, fromPosition, toPosition);
            disk.syncDirectory(path);
        } catch (IOException failure) {
            store.directory().deleter().discard(partition, path, 0);
            throw failure;
        }
    }

    /** Takes a whole segment's batches, which needs no room. Its indexes stay behind, to be discarded. */
    public void take(Segment segment) throws IOException {
        segment.moveInto(path);
        disk.syncDirectory(path);
    }

    public void finish(String reason) throws IOException {
        StrayLog stray = store.adopt(path);
        LOG.warn(
                "The records of {} from offset {} on are set aside in {}, as {}. See `rookery stray list`.",
                partition,
                stray.offsets().start(),
                path,
                reason);
    }
}
