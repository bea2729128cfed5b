package io.rookery.cli.server;

import io.rookery.broker.BrokerServer;
import io.rookery.broker.settings.BrokerSettings;
import java.nio.file.Path;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.concurrent.Callable;
import org.slf4j.LoggerFactory;
import picocli.CommandLine.Command;
import picocli.CommandLine.ExitCode;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

/** {@code rookery broker}. */
@Command(
        name = "broker",
        header = "Run one broker from a Kafka server.properties.",
        description = "SIGTERM or Ctrl-C hands its partitions to other brokers, and stops it.",
        footer = {"%nExample:", "  rookery broker server.properties --override broker.id=2"})
@SuppressWarnings("NullAway.Init") // picocli sets the fields.
public final class BrokerCommand implements Callable<Integer> {
    @Parameters(paramLabel = "FILE", description = "The settings, which docs/settings.md lists.")
    Path file;

    @Option(
            names = "--override",
            paramLabel = "KEY=VALUE",
            description = "A setting that wins over the file. Repeatable.")
    Map<String, String> overrides = new LinkedHashMap<>();

    @Override
    public Integer call() throws Exception {
        Foreground.run(this::start, BrokerServer::halted);
        return ExitCode.OK;
    }

    private BrokerServer start() {
        BrokerSettings settings = BrokerSettings.load(file, overrides);
        settings.warnings().forEach(LoggerFactory.getLogger(BrokerSettings.class)::warn);
        return BrokerServer.start(settings);
    }
}
