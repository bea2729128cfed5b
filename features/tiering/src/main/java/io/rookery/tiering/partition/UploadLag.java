package io.rookery.tiering.partition;

/**
 * How long closed segments have waited for their upload. It times one of them at a time, so a busy partition that keeps
 * up stays near zero, although it always has one waiting.
 */
final class UploadLag {
    private long timedEnd = -1;
    private long sinceMillis;

    /** The offsets are where the uploaded and the closed segments end. */
    synchronized long millis(long uploadedEnd, long closedEnd, long nowMillis) {
        if (uploadedEnd >= Math.min(timedEnd, closedEnd)) {
            timedEnd = uploadedEnd < closedEnd ? closedEnd : -1;
            sinceMillis = nowMillis;
        }
        return nowMillis - sinceMillis;
    }
}
