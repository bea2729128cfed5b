package io.rookery.routing.delivery;

import io.rookery.runtime.Environment;
import java.util.ArrayDeque;
import java.util.Queue;
import java.util.concurrent.Executor;
import java.util.function.IntConsumer;
import java.util.function.IntSupplier;

/**
 * Limits how fast a broker's routes work off timers that are due, in small portions that leave room for other topics.
 * Routes that are behind take turns, and one that is on time does not queue behind them. The lane makes all calls.
 */
public final class DuePace {

    private static final int MAX_PORTION = 500;
    private static final int ON_TIME_PORTION = 100;
    // A tick of the timing wheel can take twice its 10 ms.
    private static final int CAPACITY_MILLIS = 25;

    private final Environment environment;
    private final Executor lane;
    private final IntSupplier recordsPerSecond;
    private final Queue<IntConsumer> waiting = new ArrayDeque<>();
    private double balance;
    private long accruedAtMillis;
    private boolean isTickArmed;

    public DuePace(Environment environment, Executor lane, IntSupplier recordsPerSecond) {
        this.environment = environment;
        this.lane = lane;
        this.recordsPerSecond = recordsPerSecond;
    }

    /** How many timers a route that is on time may take. It must then {@link #charge} those that it took. */
    int onTimePortion() {
        accrue();
        return (int) Math.max(ON_TIME_PORTION, Math.min(MAX_PORTION, balance));
    }

    /** A negative number gives credit, for timers that were added: a steady flow is no burst, however fast. */
    void charge(int records) {
        accrue();
        balance = Math.max(-capacity(), Math.min(capacity(), balance - records));
        serve();
    }

    /** Gives a route that is behind its next portion, which is paid for, perhaps within this call. */
    void await(IntConsumer onPortion) {
        waiting.add(onPortion);
        serve();
    }

    private void serve() {
        accrue();
        int portion = (int) Math.min(MAX_PORTION, capacity() / 2);
        while (!waiting.isEmpty() && balance >= portion) {
            balance -= portion;
            waiting.remove().accept(portion);
        }
        if (!waiting.isEmpty() && !isTickArmed) {
            isTickArmed = true;
            environment
                    .scheduler()
                    .after(
                            1,
                            () -> lane.execute(() -> {
                                isTickArmed = false;
                                serve();
                            }));
        }
    }

    private void accrue() {
        long nowMillis = environment.clock().monotonicMillis();
        balance =
                Math.min(capacity(), balance + (nowMillis - accruedAtMillis) * (recordsPerSecond.getAsInt() / 1000.0));
        accruedAtMillis = nowMillis;
    }

    private double capacity() {
        return recordsPerSecond.getAsInt() / 1000.0 * CAPACITY_MILLIS;
    }
}
