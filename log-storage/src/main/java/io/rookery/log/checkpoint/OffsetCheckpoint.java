package io.rookery.log.checkpoint;

/** An offset of every log, which a directory stores in one file. */
public enum OffsetCheckpoint {
    RECOVERY_POINT("recovery-point-offset-checkpoint"),
    START_OFFSET("log-start-offset-checkpoint"),
    HIGH_WATERMARK("replication-offset-checkpoint"),
    CLEANED_OFFSET("cleaner-offset-checkpoint");

    private final String fileName;

    OffsetCheckpoint(String fileName) {
        this.fileName = fileName;
    }

    public String fileName() {
        return fileName;
    }
}
