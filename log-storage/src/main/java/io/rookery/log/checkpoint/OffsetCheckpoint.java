package io.rookery.log.checkpoint;

import io.rookery.log.local.LogState;

/** An offset of every log, which a directory stores in one file. */
enum OffsetCheckpoint {
    RECOVERY_POINT("recovery-point-offset-checkpoint"),
    START_OFFSET("log-start-offset-checkpoint"),
    HIGH_WATERMARK("replication-offset-checkpoint"),
    CLEANED_OFFSET("cleaner-offset-checkpoint");

    final String fileName;

    OffsetCheckpoint(String fileName) {
        this.fileName = fileName;
    }

    long offsetOf(LogState log) {
        return switch (this) {
            case RECOVERY_POINT -> log.recoveryPoint;
            case START_OFFSET -> log.startOffset;
            case HIGH_WATERMARK -> log.highWatermark;
            case CLEANED_OFFSET -> log.cleanedOffset;
        };
    }
}
