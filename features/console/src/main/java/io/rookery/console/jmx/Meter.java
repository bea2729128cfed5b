package io.rookery.console.jmx;

import java.util.concurrent.TimeUnit;
import javax.management.MXBean;

/** The attributes of one of Kafka's counters. The rates are per second. */
@MXBean
public interface Meter {
    long getCount();

    double getMeanRate();

    double getOneMinuteRate();

    double getFiveMinuteRate();

    double getFifteenMinuteRate();

    String getEventType();

    TimeUnit getRateUnit();
}
