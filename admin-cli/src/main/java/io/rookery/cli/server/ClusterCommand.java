package io.rookery.cli.server;

import io.rookery.broker.embedded.LocalCluster;
import io.rookery.cli.console.CommandException;
import io.rookery.cli.console.Logging;
import io.rookery.cli.console.OptionBounds;
import io.rookery.cli.console.Printable;
import io.rookery.console.http.HttpSettings;
import io.rookery.settings.TieredStorageSettings;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.Callable;
import java.util.concurrent.CompletionStage;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.ExitCode;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Option;
import picocli.CommandLine.Spec;

/** {@code rookery cluster}. */
@Command(
        name = "cluster",
        header = "Run a whole cluster on this machine, with its own ZooKeeper.",
        description = "SIGTERM or Ctrl-C stops it, and the data is there at the next start.",
        showDefaultValues = true,
        footer = {"%nExample:", "  rookery cluster --brokers 1 --port 19092 --data /tmp/scratch"})
public final class ClusterCommand implements Callable<Integer> {
    private static final int MOST_BROKERS = 32;
    private static final int HIGHEST_PORT = 65_535;
    private static final int DEFAULT_PORT = 9092;
    private static final int HTTP_PORTS_BELOW = 1000;

    @Spec
    CommandSpec command;

    @Option(names = "--brokers", paramLabel = "N", description = "How many brokers. A later start may have more.")
    int brokers = 3;

    @Option(
            names = "--port",
            paramLabel = "PORT",
            description =
                    "The first of the brokers' consecutive loopback ports. Each serves HTTP on its port minus 1000.")
    int port = DEFAULT_PORT;

    @Option(names = "--data", paramLabel = "DIR", description = "The folder that holds the data.")
    Path data = Path.of("data");

    @Option(
            names = "--remote-dir",
            paramLabel = "DIR",
            description = "A folder as the remote storage of tiered topics. Name it at every start.")
    @Nullable
    Path remote;

    @Override
    public Integer call() throws Exception {
        OptionBounds.require(command, "--brokers", brokers, 1, MOST_BROKERS);
        OptionBounds.require(command, "--port", port, HTTP_PORTS_BELOW + 1, HIGHEST_PORT - brokers + 1);
        Logging.showOnlyTrouble();
        Optional.ofNullable(remote).ifPresent(ClusterCommand::create);
        ForegroundServer.run(
                "The broker", () -> LocalCluster.start(data, brokers, port, this::settingsOf), this::announce);
        return ExitCode.OK;
    }

    private Map<String, String> settingsOf(int broker) {
        Map<String, String> settings = new HashMap<>(
                Map.of(HttpSettings.LISTENER.name(), httpAddress(broker), HttpSettings.CONSOLE.name(), "write"));
        if (remote != null) {
            settings.put(TieredStorageSettings.SYSTEM_ENABLED.name(), "true");
            settings.put(
                    TieredStorageSettings.URL.name(),
                    remote.toAbsolutePath().toUri().toString());
        }
        return settings;
    }

    private static void create(Path folder) {
        try {
            Files.createDirectories(folder);
        } catch (IOException failure) {
            throw new CommandException(
                    "Cannot create the folder %s (%s). Give another --remote-dir.".formatted(folder, failure), failure);
        }
    }

    private String httpAddress(int broker) {
        return "127.0.0.1:" + (port + broker - 1 - HTTP_PORTS_BELOW);
    }

    private CompletionStage<String> announce(LocalCluster cluster) {
        String option = port == DEFAULT_PORT ? "" : " --bootstrap-server localhost:" + port;
        command.commandLine()
                .getOut()
                .printf(
                        """
                Rookery is ready, with %d %s and its data in %s

                  bootstrap.servers=%s
                  Console: http://%6$s/

                Try it from another terminal. Ctrl-C stops the cluster.

                  echo hello | bin/rookery produce greetings%s
                  bin/rookery consume greetings --from-beginning%5$s
                """,
                        brokers,
                        brokers == 1 ? "broker" : "brokers",
                        Printable.line(data.toAbsolutePath().normalize().toString()),
                        cluster.bootstrapServers(),
                        option,
                        httpAddress(1));
        return cluster.halted();
    }
}
