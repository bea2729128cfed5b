package io.rookery.console.prometheus;

import io.prometheus.metrics.model.snapshots.CounterSnapshot;
import io.prometheus.metrics.model.snapshots.DataPointSnapshot;
import io.prometheus.metrics.model.snapshots.GaugeSnapshot;
import io.prometheus.metrics.model.snapshots.HistogramSnapshot;
import io.prometheus.metrics.model.snapshots.MetricSnapshot;
import io.prometheus.metrics.model.snapshots.MetricSnapshots;
import io.rookery.api.metrics.MetricSink;
import io.rookery.console.metrics.BrokerMetrics;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.TreeMap;
import java.util.function.Function;

/** What a scrape has of the broker itself, for a reader that takes plain numbers. A histogram is its count and its sum. */
public final class MetricSamples {
    private MetricSamples() {}

    public static void report(BrokerMetrics metrics, MetricSink sink) {
        var families = new MetricFamilies(MetricSnapshots.of());
        new BrokerFamilies(metrics, families).addAll();
        for (MetricSnapshot family : families.all()) {
            String name = family.getMetadata().getName();
            String help = Objects.toString(family.getMetadata().getHelp(), "");
            if (family instanceof GaugeSnapshot gauges) {
                sink.labelledGauges(name, help, series(gauges.getDataPoints(), point -> point.getValue()));
            } else if (family instanceof CounterSnapshot counters) {
                sink.labelledCounters(name, help, series(counters.getDataPoints(), point -> (long) point.getValue()));
            } else if (family instanceof HistogramSnapshot histograms) {
                sink.labelledGauges(
                        name + "_count", help, series(histograms.getDataPoints(), point -> point.getCount()));
                sink.labelledGauges(name + "_sum", help, series(histograms.getDataPoints(), point -> point.getSum()));
            }
        }
    }

    private static <P extends DataPointSnapshot, V> Map<Map<String, String>, V> series(
            List<P> points, Function<P, V> value) {
        Map<Map<String, String>, V> series = new HashMap<>();
        for (P point : points) {
            Map<String, String> labels = new TreeMap<>();
            point.getLabels().forEach(label -> labels.put(label.getName(), label.getValue()));
            series.put(labels, value.apply(point));
        }
        return series;
    }
}
