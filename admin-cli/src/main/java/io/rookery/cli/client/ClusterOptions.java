package io.rookery.cli.client;

import io.rookery.api.trace.ClientIdentity;
import io.rookery.cli.console.CommandException;
import io.rookery.cli.console.Printable;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.HashMap;
import java.util.Map;
import java.util.Optional;
import java.util.function.Consumer;
import java.util.function.Supplier;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.apache.kafka.clients.CommonClientConfigs;
import org.apache.kafka.clients.admin.DescribeClusterOptions;
import org.apache.kafka.common.errors.TimeoutException;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Option;
import picocli.CommandLine.ParameterException;
import picocli.CommandLine.Spec;

/** The options of every command that talks to a cluster. */
public final class ClusterOptions {
    private static final String DEFAULT_ADDRESS = "localhost:9092";
    private static final int REACH_SECONDS = 5;
    private static final int PATIENCE_MILLIS = 30_000;
    private static final Pattern ADDRESS = Pattern.compile("(\\w+://)?([\\w.-]+|\\[[\\w:.%]+]):(?<port>\\d{1,5})");
    private static final int HIGHEST_PORT = 65_535;

    @Spec(Spec.Target.MIXEE)
    CommandSpec command;

    @Option(
            names = "--bootstrap-server",
            paramLabel = "HOST:PORT",
            description =
                    "A broker of the cluster, or several with commas between them. Default: bootstrap.servers in --command-config, or "
                            + DEFAULT_ADDRESS)
    Optional<String> bootstrapServers = Optional.empty();

    @Option(
            names = "--command-config",
            paramLabel = "FILE",
            description = "Kafka client properties, such as those for TLS or a login.")
    Optional<Path> file = Optional.empty();

    /** Kept because the file may be a pipe, which can be read only once. */
    private @Nullable Map<String, String> fromFile;

    /** The properties of a client: the command's defaults, unless the user's file has others. */
    public Map<String, Object> clientProperties(Map<String, ?> defaults) {
        Map<String, Object> properties = new HashMap<>(defaults);
        properties.put(CommonClientConfigs.CLIENT_ID_CONFIG, "rookery");
        // JMX and telemetry cost start-up time, and nobody watches a command.
        properties.put(CommonClientConfigs.METRIC_REPORTER_CLASSES_CONFIG, "");
        properties.put(CommonClientConfigs.ENABLE_METRICS_PUSH_CONFIG, false);
        properties.putAll(fromFile());
        properties.put(CommonClientConfigs.BOOTSTRAP_SERVERS_CONFIG, addresses());
        return properties;
    }

    /** Returns once the cluster has answered; left alone, Kafka's client would keep trying for minutes. */
    public AdminConnection connect() {
        return connect(Map.of());
    }

    /** For a command that moves groups, whose commits the audit must not take for a consumer's. */
    public AdminConnection connectToSeek() {
        return connect(Map.of(CommonClientConfigs.CLIENT_ID_CONFIG, ClientIdentity.SEEK_CLIENT_ID));
    }

    /** The options for a second cluster, whose addresses came with the named option. */
    public ClusterOptions another(String option, String addresses, Optional<Path> properties) {
        if (!Arrays.stream(addresses.split(",", -1)).allMatch(ClusterOptions::isAddress)) {
            throw new ParameterException(
                    command.commandLine(),
                    "%s is '%s', but it must be host:port, or several with commas between them"
                            .formatted(option, addresses));
        }
        var other = new ClusterOptions();
        other.command = command;
        other.bootstrapServers = Optional.of(addresses);
        other.file = properties;
        return other;
    }

    private AdminConnection connect(Map<String, Object> overrides) {
        Map<String, Object> properties = clientProperties(
                setsRequestTimeout()
                        ? Map.of()
                        : Map.of(CommonClientConfigs.DEFAULT_API_TIMEOUT_MS_CONFIG, PATIENCE_MILLIS));
        properties.putAll(overrides);
        AdminConnection connection = create(() -> AdminConnection.open(properties, this));
        try {
            var briefly = new DescribeClusterOptions().timeoutMs(REACH_SECONDS * 1000);
            connection.await(
                    connection.admin().describeCluster(briefly).clusterId(), "reach a cluster at " + addresses());
            return connection;
        } catch (CommandException e) {
            try (connection) {
                throw e.getCause() instanceof TimeoutException
                        ? new CommandException(
                                ConnectionDiagnosis.explain(connection.admin(), properties, REACH_SECONDS), e)
                        : e;
            }
        }
    }

    /** If so, a command keeps its own time limits out: a client refuses one that is below that of a single request. */
    public boolean setsRequestTimeout() {
        return fromFile().containsKey(CommonClientConfigs.REQUEST_TIMEOUT_MS_CONFIG);
    }

    /** Makes a client, whose constructor is where a wrong property shows. */
    public <T> T create(Supplier<T> client) {
        String with = file.map(path -> " with the properties in " + path).orElse("");
        return ClientFailures.attempt("reach a cluster at " + addresses() + with, client);
    }

    private Map<String, String> fromFile() {
        if (fromFile == null) {
            Consumer<String> warn = warning -> command.commandLine().getErr().println(Printable.line(warning));
            fromFile = file.map(path -> ClientPropertiesFile.read(path, warn)).orElse(Map.of());
        }
        return fromFile;
    }

    private String addresses() {
        String addresses = bootstrapServers.orElseGet(
                () -> fromFile().getOrDefault(CommonClientConfigs.BOOTSTRAP_SERVERS_CONFIG, DEFAULT_ADDRESS));
        if (!Arrays.stream(addresses.split(",", -1)).allMatch(ClusterOptions::isAddress)) {
            throw new ParameterException(
                    command.commandLine(),
                    "%s is '%s', but it must be host:port, or several with commas between them"
                            .formatted(
                                    bootstrapServers.isPresent()
                                            ? "--bootstrap-server"
                                            : "bootstrap.servers in --command-config",
                                    addresses));
        }
        return addresses;
    }

    private static boolean isAddress(String text) {
        Matcher address = ADDRESS.matcher(text.strip());
        return address.matches() && Integer.parseInt(address.group("port")) <= HIGHEST_PORT;
    }
}
