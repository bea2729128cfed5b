package io.rookery.cli;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.rookery.broker.BrokerServer;
import io.rookery.broker.embedded.LocalCluster;
import io.rookery.cli.console.Streams;
import java.io.ByteArrayInputStream;
import java.io.OutputStream;
import java.io.PrintWriter;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;

/**
 * Does once what brokers and commands usually do, on a cluster of its own, so that bin/archive-classes finds their
 * classes loaded. The argument is an empty folder.
 */
final class Rehearsal {
    private static final List<String> COMMANDS = List.of(
            "topic create rehearsal --partitions 3",
            "produce rehearsal",
            "consume rehearsal --group rehearsal --from-beginning --max-messages 1",
            "topic list",
            "group list --json",
            "config get --topic rehearsal",
            "broker list");

    private Rehearsal() {}

    public static void main(String[] arguments) {
        Map<String, String> settings =
                Map.of("group.initial.rebalance.delay.ms", "0", "offsets.topic.num.partitions", "1");
        try (var cluster = LocalCluster.start(Path.of(arguments[0]), 3, LocalCluster.FREE_PORTS, settings)) {
            COMMANDS.forEach(command -> run(command + " --bootstrap-server " + cluster.bootstrapServers()));
            cluster.brokers().get(0).end(BrokerServer::kill);
            cluster.brokers().get(0).start();
            cluster.brokers().get(1).end(BrokerServer::close);
        }
    }

    private static void run(String command) {
        String[] arguments = command.split(" ");
        var streams = new Streams(
                new ByteArrayInputStream("line\n".getBytes(UTF_8)), OutputStream.nullOutputStream(), false, false);
        int exitCode = Rookery.commandLine(streams, arguments)
                .setOut(new PrintWriter(streams.output(), false, UTF_8))
                .execute(arguments);
        if (exitCode != 0) {
            throw new IllegalStateException("'rookery " + command + "' failed");
        }
    }
}
