package io.rookery.cli.reassign;

import io.rookery.cli.client.AdminConnection;
import io.rookery.cli.console.Console;
import java.util.Optional;
import picocli.CommandLine.Option;

/** The option of the commands whose plans weigh traffic. */
final class TrafficOptions {
    @Option(
            names = "--measure",
            paramLabel = "SECONDS",
            description =
                    "How long to measure traffic before planning; 0 plans without it. Default: 10, or 1 if the cluster is quiet.")
    Optional<Integer> seconds = Optional.empty();

    /** Call it before connecting, so that a mistake shows at once. */
    void check(Console console) {
        if (seconds.orElse(0) < 0) {
            throw console.wrongUse("--measure is %d, but it must be 0 or more".formatted(seconds.orElseThrow()));
        }
    }

    LoadReader measure(AdminConnection connection, Console console) {
        var load = new LoadReader(connection);
        load.measureTraffic(seconds, console);
        return load;
    }
}
