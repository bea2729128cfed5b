package io.rookery.runtime;

import java.util.function.Consumer;
import java.util.function.LongSupplier;

/** Passes on a few lines a minute, so that refusals which a client can repeat at will do not flood the log. */
public final class LogThrottle {
    private static final int LINES_PER_PERIOD = 20;
    private static final int PERIOD_MILLIS = 60_000;

    private final Consumer<String> log;
    private final LongSupplier monotonicMillis;
    private long periodStartMillis;
    private int lines;
    private long omitted;

    public LogThrottle(Consumer<String> log, LongSupplier monotonicMillis) {
        this.log = log;
        this.monotonicMillis = monotonicMillis;
    }

    /** Any thread may call it. */
    public synchronized void log(String line) {
        long nowMillis = monotonicMillis.getAsLong();
        if (lines == 0 || nowMillis - periodStartMillis >= PERIOD_MILLIS) {
            periodStartMillis = nowMillis;
            lines = 0;
        }
        if (lines == LINES_PER_PERIOD) {
            omitted++;
            return;
        }
        String before = omitted == 0 ? "" : " (" + omitted + " such lines were left out before this one)";
        String after = ++lines == LINES_PER_PERIOD ? " (more such lines are left out for up to a minute)" : "";
        omitted = 0;
        log.accept(line + before + after);
    }
}
