package io.rookery.cli;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.rookery.broker.BrokerServer;
import io.rookery.broker.embedded.LocalCluster;
import io.rookery.cli.console.LoggingProvider;
import io.rookery.cli.console.StandardStreams;
import io.rookery.settings.BrokerSettings;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.io.PrintWriter;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import picocli.CommandLine.ExitCode;

/**
 * Does once what brokers and commands usually do, on a cluster of its own, so that bin/archive-classes finds their
 * classes loaded. The argument is an empty folder.
 */
final class ClassArchiveWorkload {
    private static final List<String> COMMANDS = List.of(
            "topic create rehearsal --partitions 3",
            "produce rehearsal",
            "consume rehearsal --group rehearsal --from-beginning --max-messages 1",
            "topic list",
            "group list --json",
            "config get --topic rehearsal",
            "broker list");

    private static final String SETTINGS = "broker.id=1\nlisteners=PLAINTEXT://127.0.0.1:9092\nnum.io.threads=8\n";

    private ClassArchiveWorkload() {}

    public static void main(String[] arguments) throws IOException {
        LoggingProvider.install();
        Path folder = Files.createDirectories(Path.of(arguments[0]));
        // A local cluster has no settings files. This one names no ZooKeeper, so the broker reads it and gives up.
        Path file = Files.writeString(folder.resolve("server.properties"), SETTINGS);
        run(ExitCode.SOFTWARE, "broker", file.toString());
        Rookery.execute("broker", file.toString());
        BrokerSettings.load(file, Map.of("zookeeper.connect", "127.0.0.1:2181")).warnings();

        Map<String, String> settings =
                Map.of("group.initial.rebalance.delay.ms", "0", "offsets.topic.num.partitions", "1");
        try (var cluster = LocalCluster.start(folder.resolve("cluster"), 3, LocalCluster.FREE_PORTS, settings)) {
            for (String command : COMMANDS) {
                run(ExitCode.OK, (command + " --bootstrap-server " + cluster.bootstrapServers()).split(" "));
            }
            cluster.brokers().get(0).end(BrokerServer::kill);
            cluster.brokers().get(0).start();
            cluster.brokers().get(1).end(BrokerServer::close);
        }
    }

    private static void run(int expectedExitCode, String... arguments) {
        var streams = new StandardStreams(
                new ByteArrayInputStream("line\n".getBytes(UTF_8)), OutputStream.nullOutputStream(), false, false);
        int exitCode = Rookery.commandLine(streams, arguments)
                .setOut(new PrintWriter(streams.output(), false, UTF_8))
                .execute(arguments);
        if (exitCode != expectedExitCode) {
            throw new IllegalStateException("'rookery " + String.join(" ", arguments) + "' exited with " + exitCode);
        }
    }
}
