package io.rookery.cli.server;

import io.rookery.broker.BrokerServer;
import io.rookery.cli.cluster.BrokerListCommand;
import io.rookery.settings.BrokerSettings;
import java.nio.file.Path;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.Callable;
import org.slf4j.LoggerFactory;
import picocli.CommandLine.Command;
import picocli.CommandLine.ExitCode;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Option;
import picocli.CommandLine.ParameterException;
import picocli.CommandLine.Parameters;
import picocli.CommandLine.Spec;

/** {@code rookery broker}. */
@Command(
        name = "broker",
        header = "Run one broker from a Kafka server.properties, or list the brokers.",
        synopsisSubcommandLabel = "[VERB]",
        subcommands = BrokerListCommand.class,
        description = "SIGTERM or Ctrl-C hands its partitions to other brokers, and stops it.",
        footer = {"%nExample:", "  rookery broker server.properties --override broker.id=2"})
public final class BrokerCommand implements Callable<Integer> {
    @Spec
    CommandSpec command;

    @Parameters(
            paramLabel = "FILE",
            arity = "0..1",
            description = "The settings, which docs/reference/settings.md lists.")
    Optional<Path> file = Optional.empty();

    @Option(
            names = "--override",
            paramLabel = "KEY=VALUE",
            description = "A setting that wins over the file. Repeatable.")
    Map<String, String> overrides = new LinkedHashMap<>();

    @Override
    public Integer call() throws Exception {
        Path settings = file.orElseThrow(() ->
                new ParameterException(command.commandLine(), "Give the broker's settings file, or the verb 'list'"));
        serve(settings);
        return ExitCode.OK;
    }

    /** The file, if the arguments are {@code broker FILE} and can mean nothing else. */
    public static Optional<Path> plainStart(String... arguments) {
        return arguments.length == 2
                        && arguments[0].equals("broker")
                        && !arguments[1].startsWith("-")
                        && !arguments[1].equals("list")
                        && arguments[1].matches("[ -~]+")
                ? Optional.of(Path.of(arguments[1]))
                : Optional.empty();
    }

    public void serve(Path settings) throws Exception {
        ForegroundServer.run("The broker", () -> start(settings), BrokerServer::halted);
    }

    private BrokerServer start(Path settingsFile) {
        var container = new ContainerSupport(System.getenv());
        Map<String, String> overFile = new LinkedHashMap<>(container.settings());
        overFile.putAll(overrides);
        BrokerSettings settings = BrokerSettings.load(settingsFile, overFile);
        settings.warnings().forEach(LoggerFactory.getLogger(BrokerSettings.class)::warn);
        BrokerServer broker = BrokerServer.start(settings);
        broker.listeners().stream()
                .filter(endpoint -> endpoint.listener().equals(settings.interBrokerListener()))
                .forEach(endpoint -> container.announceBroker(broker, endpoint));
        return broker;
    }
}
