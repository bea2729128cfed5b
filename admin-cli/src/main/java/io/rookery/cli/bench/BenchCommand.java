package io.rookery.cli.bench;

import io.rookery.cli.client.AdminConnection;
import io.rookery.cli.client.ClusterOptions;
import io.rookery.cli.console.Console;
import io.rookery.cli.console.StopSignal;
import java.time.Duration;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;

/** {@code rookery bench}. */
@Command(
        name = "bench",
        header = "Measure a cluster's throughput and latency.",
        description =
                "Writes random records and reads them back. With --rate, a record's latency counts from the time at which it was due, so a stall shows in every record that it held up. Ctrl-C ends the run early, with the figures so far.",
        footer = {
            "%nExample:",
            "  rookery bench",
            "  rookery bench --record-size 100 --rate 5000 --acks 1 --seconds 60 --json"
        })
public final class BenchCommand implements Runnable {
    private static final Duration STOP_PATIENCE = Duration.ofSeconds(40);

    @Mixin
    ClusterOptions cluster;

    @Mixin
    Console console;

    @Mixin
    LoadOptions load;

    @Mixin
    TargetOptions target;

    @Override
    public void run() {
        load.check();
        target.check();
        try (StopSignal stop = StopSignal.listen(STOP_PATIENCE);
                AdminConnection connection = cluster.connect();
                BenchTopic topic = target.open(connection);
                var run = new BenchRun(cluster, load, topic.partitions())) {
            run.drive(console::progress, stop.received()).showOn(console);
        }
    }
}
