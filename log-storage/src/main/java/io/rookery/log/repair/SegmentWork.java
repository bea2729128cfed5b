package io.rookery.log.repair;

import io.rookery.log.local.LocalLog;
import io.rookery.log.segment.DiskTask;
import io.rookery.log.segment.SegmentView;
import io.rookery.protocol.ApiException;
import io.rookery.protocol.ErrorCode;
import java.io.IOException;

/** Runs slow work on a segment that no lock protects from being cut, replaced or moved meanwhile. */
final class SegmentWork {
    private SegmentWork() {}

    /** A failure counts against the disk only if the segment is still the log's. Otherwise the work is refused. */
    static void run(LocalLog log, SegmentView view, DiskTask task) {
        requireHeld(log, view);
        try {
            task.run();
        } catch (IOException failure) {
            // The lock waits out a move, which renames the files a little before the log has its new ones.
            log.context().attempt(() -> {
                requireHeld(log, view);
                throw failure;
            });
        }
        requireHeld(log, view);
    }

    static void requireHeld(LocalLog log, SegmentView view) {
        log.context().requireUsable();
        synchronized (log.state()) {
            if (!log.state().holds(view)) {
                throw busy("The segment has changed meanwhile.");
            }
        }
    }

    /** A refusal that passes by itself. */
    static ApiException busy(String reason) {
        return new ApiException(ErrorCode.REPLICA_NOT_AVAILABLE, reason);
    }
}
