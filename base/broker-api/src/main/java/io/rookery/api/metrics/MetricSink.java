package io.rookery.api.metrics;

import java.util.Map;

/** Takes the values of one scrape. */
public interface MetricSink {
    void gauge(String name, String help, Number value);

    /** The name gains {@code _total}. */
    void counter(String name, String help, long value);

    /** A gauge with several series, each under its labels. */
    void labelledGauges(String name, String help, Map<Map<String, String>, ? extends Number> series);

    void labelledCounters(String name, String help, Map<Map<String, String>, Long> series);
}
