package io.rookery.console.jmx;

import com.codahale.metrics.EWMA;
import io.rookery.runtime.Clock;
import java.util.List;
import java.util.concurrent.TimeUnit;
import java.util.function.LongSupplier;

/** Works rates out from a counter, so that the code that counts pays nothing for them. */
final class CounterMeter implements Meter {
    /** The period that the moving averages are made for. */
    static final long TICK_MILLIS = 5000;

    private final LongSupplier counter;
    private final String eventType;
    private final Clock clock;
    private final long startMillis;
    private final EWMA oneMinute = EWMA.oneMinuteEWMA();
    private final EWMA fiveMinutes = EWMA.fiveMinuteEWMA();
    private final EWMA fifteenMinutes = EWMA.fifteenMinuteEWMA();
    private long countAtTick;

    CounterMeter(LongSupplier counter, String eventType, Clock clock, long startMillis) {
        this.counter = counter;
        this.eventType = eventType;
        this.clock = clock;
        this.startMillis = startMillis;
    }

    void tick() {
        long count = getCount();
        for (EWMA average : List.of(oneMinute, fiveMinutes, fifteenMinutes)) {
            // A topic that was deleted and made again starts from zero.
            average.update(Math.max(0, count - countAtTick));
            average.tick();
        }
        countAtTick = count;
    }

    @Override
    public long getCount() {
        return counter.getAsLong();
    }

    @Override
    public double getMeanRate() {
        return getCount() * 1000.0 / Math.max(1, clock.monotonicMillis() - startMillis);
    }

    @Override
    public double getOneMinuteRate() {
        return oneMinute.getRate(getRateUnit());
    }

    @Override
    public double getFiveMinuteRate() {
        return fiveMinutes.getRate(getRateUnit());
    }

    @Override
    public double getFifteenMinuteRate() {
        return fifteenMinutes.getRate(getRateUnit());
    }

    @Override
    public String getEventType() {
        return eventType;
    }

    @Override
    public TimeUnit getRateUnit() {
        return TimeUnit.SECONDS;
    }
}
