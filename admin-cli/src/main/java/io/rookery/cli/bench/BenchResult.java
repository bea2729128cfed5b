package io.rookery.cli.bench;

import io.rookery.cli.console.ByteSize;
import io.rookery.cli.console.Console;
import io.rookery.cli.console.Json;
import io.rookery.cli.console.Table;
import io.rookery.cli.console.Words;
import java.util.Locale;
import org.HdrHistogram.Histogram;

/**
 * A run's figures. The histograms are in nanoseconds.
 *
 * @param records how many were acknowledged within the measured seconds
 * @param unread how many of the whole run's were acknowledged and never read back
 */
record BenchResult(
        LoadOptions load, double seconds, long records, Histogram acknowledged, Histogram delivered, long unread) {
    private static final double NEARLY_ALL = 0.98;

    void showOn(Console console) {
        double rate = records / seconds;
        var bytesPerSecond = new ByteSize(Math.round(rate * load.recordBytes));
        var latencies = new Table("UNTIL", "P50-MS", "P90-MS", "P99-MS", "P999-MS", "MAX-MS");
        addRow(latencies, "acknowledged", acknowledged);
        if (!load.writeOnly) {
            addRow(latencies, "read", delivered);
        }
        console.show(
                Json.object(
                        "seconds", thousandths(seconds),
                        "records", records,
                        "records_per_second", Math.round(rate),
                        "bytes_per_second", bytesPerSecond,
                        "unread", unread,
                        "latencies", latencies),
                String.format(Locale.ROOT, "%,.0f records/s, %s/s, for %.1f s", rate, bytesPerSecond, seconds),
                latencies);
        load.rate
                .filter(wanted -> rate < wanted * NEARLY_ALL)
                .ifPresent(wanted -> console.note(
                        "The run fell short of --rate %d, so a longer one would show higher latencies. Lower the rate, or add --producers."
                                .formatted(wanted)));
        if (unread > 0) {
            console.note(Words.count(unread, "acknowledged record")
                    + " did not come back. With --acks 0 or 1, or a short retention, a cluster may drop some.");
        }
    }

    private static void addRow(Table table, String until, Histogram nanos) {
        table.add(
                until,
                millis(nanos, 50),
                millis(nanos, 90),
                millis(nanos, 99),
                millis(nanos, 99.9),
                millis(nanos, 100));
    }

    private static double millis(Histogram nanos, double percentile) {
        return thousandths(nanos.getValueAtPercentile(percentile) / 1e6);
    }

    private static double thousandths(double value) {
        return Math.round(value * 1000) / 1000.0;
    }
}
