package io.rookery.security.quota;

import java.util.ArrayDeque;
import java.util.Deque;

/** What the clients that share a quota have used of it lately. Any thread may call it. */
final class QuotaUsage {
    private static final class Window {
        final long startMillis;
        long lastUseMillis;
        double amount;

        Window(long startMillis) {
            this.startMillis = startMillis;
        }
    }

    private final QuotaWindows shape;
    private final Deque<Window> windows = new ArrayDeque<>(2);

    QuotaUsage(QuotaWindows shape) {
        this.shape = shape;
    }

    /** Adds the amount, and tells the pause that would bring the measured rate down to the allowed one. */
    synchronized long add(double amount, double allowedPerSecond, long nowMillis) {
        forget(nowMillis);
        if (windows.isEmpty() || nowMillis - windows.getLast().startMillis >= shape.millis()) {
            windows.add(new Window(nowMillis));
        }
        windows.getLast().amount += amount;
        windows.getLast().lastUseMillis = nowMillis;
        double total = 0;
        for (Window window : windows) {
            total += window.amount;
        }
        return Math.max(0, Math.round(total / allowedPerSecond * 1000 - span(nowMillis)));
    }

    synchronized boolean isIdle(long nowMillis) {
        forget(nowMillis);
        return windows.isEmpty();
    }

    // As in Kafka, missing windows count as empty ones, and the unfinished one by its age.
    private long span(long nowMillis) {
        long elapsed = Math.max(0, nowMillis - windows.getFirst().startMillis);
        return Math.max(elapsed, shape.leastSpanMillis() + elapsed % shape.millis());
    }

    private void forget(long nowMillis) {
        while (!windows.isEmpty() && nowMillis - windows.getFirst().lastUseMillis >= shape.count() * shape.millis()) {
            windows.remove();
        }
    }
}
