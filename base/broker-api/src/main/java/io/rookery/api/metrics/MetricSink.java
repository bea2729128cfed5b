package io.rookery.api.metrics;

/** Takes the values of one scrape. */
public interface MetricSink {
    void gauge(String name, String help, Number value);

    /** The name gains {@code _total}. */
    void counter(String name, String help, long value);
}
