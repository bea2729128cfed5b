package io.rookery.console.prometheus;

import io.prometheus.metrics.model.snapshots.ClassicHistogramBuckets;
import io.prometheus.metrics.model.snapshots.CounterSnapshot;
import io.prometheus.metrics.model.snapshots.CounterSnapshot.CounterDataPointSnapshot;
import io.prometheus.metrics.model.snapshots.GaugeSnapshot;
import io.prometheus.metrics.model.snapshots.GaugeSnapshot.GaugeDataPointSnapshot;
import io.prometheus.metrics.model.snapshots.HistogramSnapshot;
import io.prometheus.metrics.model.snapshots.HistogramSnapshot.HistogramDataPointSnapshot;
import io.prometheus.metrics.model.snapshots.Labels;
import io.prometheus.metrics.model.snapshots.MetricSnapshot;
import io.prometheus.metrics.model.snapshots.MetricSnapshots;
import io.rookery.api.metrics.Histogram;
import io.rookery.api.metrics.MetricSink;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/** The metrics of one scrape. The writer adds {@code _total} to a counter's name. */
final class MetricFamilies implements MetricSink {
    private final List<MetricSnapshot> families = new ArrayList<>();

    MetricFamilies(MetricSnapshots first) {
        first.forEach(families::add);
    }

    @Override
    public void gauge(String name, String help, Number value) {
        gauges(name, help, Map.of(Labels.EMPTY, value));
    }

    void gauges(String name, String help, Map<Labels, ? extends Number> series) {
        var family = GaugeSnapshot.builder().name(name).help(help);
        series.forEach((labels, value) -> family.dataPoint(GaugeDataPointSnapshot.builder()
                .labels(labels)
                .value(value.doubleValue())
                .build()));
        families.add(family.build());
    }

    @Override
    public void counter(String name, String help, long value) {
        counters(name, help, Map.of(Labels.EMPTY, value));
    }

    void counters(String name, String help, Map<Labels, Long> series) {
        var family = CounterSnapshot.builder().name(name).help(help);
        series.forEach((labels, value) -> family.dataPoint(CounterDataPointSnapshot.builder()
                .labels(labels)
                .value(value.doubleValue())
                .build()));
        families.add(family.build());
    }

    @Override
    public void labelledGauges(String name, String help, Map<Map<String, String>, ? extends Number> series) {
        gauges(name, help, withLabels(series));
    }

    @Override
    public void labelledCounters(String name, String help, Map<Map<String, String>, Long> series) {
        counters(name, help, withLabels(series));
    }

    private static <V> Map<Labels, V> withLabels(Map<Map<String, String>, V> series) {
        Map<Labels, V> labelled = new HashMap<>();
        series.forEach((labels, value) ->
                labelled.put(Labels.of(List.copyOf(labels.keySet()), List.copyOf(labels.values())), value));
        return labelled;
    }

    void histograms(String name, String help, Map<Labels, Histogram> series) {
        var family = HistogramSnapshot.builder().name(name).help(help);
        series.forEach((labels, histogram) -> family.dataPoint(HistogramDataPointSnapshot.builder()
                .labels(labels)
                .classicHistogramBuckets(
                        ClassicHistogramBuckets.of(histogram.upperBoundsInSeconds(), histogram.counts()))
                .sum(histogram.sumInSeconds())
                .build()));
        families.add(family.build());
    }

    MetricSnapshots all() {
        return new MetricSnapshots(families);
    }
}
