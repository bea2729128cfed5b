package io.rookery.cli.client;

import io.rookery.cli.console.CommandException;
import java.util.Arrays;
import java.util.HashMap;
import java.util.Map;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.apache.kafka.clients.CommonClientConfigs;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.admin.DescribeClusterOptions;
import org.apache.kafka.common.KafkaException;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Option;
import picocli.CommandLine.ParameterException;
import picocli.CommandLine.Spec;

/** The options of every command that talks to a cluster. */
@SuppressWarnings("NullAway.Init") // picocli sets the fields.
public final class ClusterOptions {
    private static final int REACH_SECONDS = 5;
    private static final Pattern ADDRESS = Pattern.compile("(\\w+://)?([\\w.-]+|\\[[\\w:.%]+]):(?<port>\\d{1,5})");
    private static final int HIGHEST_PORT = 65_535;

    @Spec(Spec.Target.MIXEE)
    CommandSpec command;

    @Option(
            names = "--bootstrap-server",
            paramLabel = "HOST:PORT",
            description = "A broker of the cluster, or several with commas between them. Default: ${DEFAULT-VALUE}")
    String bootstrapServers = "localhost:9092";

    /** The properties that a producer or a consumer starts from. */
    public Map<String, Object> clientProperties() {
        Map<String, Object> properties = new HashMap<>();
        properties.put(CommonClientConfigs.BOOTSTRAP_SERVERS_CONFIG, bootstrapServers);
        properties.put(CommonClientConfigs.CLIENT_ID_CONFIG, "rookery");
        // JMX and telemetry cost start-up time, and nobody watches a command.
        properties.put(CommonClientConfigs.METRIC_REPORTER_CLASSES_CONFIG, "");
        properties.put(CommonClientConfigs.ENABLE_METRICS_PUSH_CONFIG, false);
        return properties;
    }

    /** Returns once the cluster has answered; left alone, Kafka's client would keep trying for minutes. */
    public Connection connect() {
        if (!Arrays.stream(bootstrapServers.split(",", -1)).allMatch(ClusterOptions::isAddress)) {
            throw new ParameterException(
                    command.commandLine(),
                    "--bootstrap-server is '%s', but it must be host:port, or several with commas between them"
                            .formatted(bootstrapServers));
        }
        var connection = new Connection(createAdmin());
        try {
            var briefly = new DescribeClusterOptions().timeoutMs(REACH_SECONDS * 1000);
            connection.await(
                    connection.admin().describeCluster(briefly).clusterId(), "reach a cluster at " + bootstrapServers);
            return connection;
        } catch (CommandException e) {
            connection.close();
            throw e.getCause() instanceof org.apache.kafka.common.errors.TimeoutException ? unreachable(e) : e;
        }
    }

    private static boolean isAddress(String text) {
        Matcher address = ADDRESS.matcher(text.strip());
        return address.matches() && Integer.parseInt(address.group("port")) <= HIGHEST_PORT;
    }

    private Admin createAdmin() {
        try {
            return Admin.create(clientProperties());
        } catch (KafkaException e) {
            throw ClientFailures.cannot("reach a cluster at " + bootstrapServers, e);
        }
    }

    private CommandException unreachable(CommandException cause) {
        return new CommandException(
                "No cluster answered at %s within %d seconds. Start one with 'rookery cluster', or check --bootstrap-server and the brokers' advertised.listeners."
                        .formatted(bootstrapServers, REACH_SECONDS),
                cause);
    }
}
