package io.rookery.log.stray;

import io.rookery.log.local.LogState;
import io.rookery.log.segment.Segment;
import io.rookery.runtime.Disk;
import java.io.IOException;
import java.nio.file.Path;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** A stray log in the making, which takes the batches that a log is about to lose from its end. */
final class StrayTail {
    private static final Logger LOG = LoggerFactory.getLogger(StrayTail.class);

    private final LogState log;
    private final Disk disk;
    private final Path path;

    private StrayTail(LogState log, Path path) {
        this.log = log;
        this.disk = log.services.disk();
        this.path = path;
    }

    static StrayTail begin(LogState log, StrayLog.Cause cause, StrayLog.Offsets offsets) throws IOException {
        StrayLog planned = log.directory.strays().plan(log.partition, log.topicId, cause, offsets);
        log.services.disk().createDirectories(planned.path());
        StrayFile.write(log.services.disk(), planned.path(), planned);
        log.directory.onNamesChanged();
        log.directory.syncNames();
        return new StrayTail(log, planned.path());
    }

    /** For the segment that stays in the log, and is cut. If the copy fails, the whole stray log is withdrawn. */
    void copy(Segment segment, int fromPosition, int toPosition) throws IOException {
        try {
            segment.copyInto(path, fromPosition, toPosition);
            disk.syncDirectory(path);
        } catch (IOException failure) {
            log.directory.trash().discard(log.partition, path, 0);
            throw failure;
        }
    }

    /** Takes a whole segment's batches, which needs no room. Its indexes stay behind, to be discarded. */
    void take(Segment segment) throws IOException {
        segment.moveInto(path);
        disk.syncDirectory(path);
    }

    void finish(String reason) throws IOException {
        StrayLog stray = log.directory.strays().adopt(path);
        LOG.warn(
                "The records of {} from offset {} on are set aside in {}, as {}. See `rookery stray list`.",
                log.partition,
                stray.offsets().start(),
                path,
                reason);
    }
}
