package io.rookery.console.jmx;

import javax.management.MXBean;

/** The attribute of one of Kafka's gauges. */
@MXBean
public interface Gauge {
    int getValue();
}
