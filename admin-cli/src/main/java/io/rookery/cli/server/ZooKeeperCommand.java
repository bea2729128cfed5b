package io.rookery.cli.server;

import io.rookery.cli.console.CommandException;
import io.rookery.registry.embedded.ConfiguredZooKeeper;
import java.io.IOException;
import java.io.StringReader;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.OptionalInt;
import java.util.Properties;
import java.util.concurrent.Callable;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.ExitCode;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

/** {@code rookery zookeeper}. */
@Command(
        name = "zookeeper",
        header = "Run a ZooKeeper server, alone or as a member of an ensemble.",
        description = "SIGTERM or Ctrl-C stops it.",
        footer = {"%nExample:", "  rookery zookeeper zookeeper.properties --id 2"})
public final class ZooKeeperCommand implements Callable<Integer> {
    private static final String BYTE_ORDER_MARK = "^\\x{FEFF}";

    @Parameters(paramLabel = "FILE", description = "The settings, as in ZooKeeper's zoo.cfg.")
    Path file;

    @Option(
            names = "--id",
            paramLabel = "N",
            description = "Which server.N of an ensemble this is. By default, the file myid in dataDir says.")
    @Nullable
    Integer id;

    @Option(
            names = "--override",
            paramLabel = "KEY=VALUE",
            description = "A setting that wins over the file. Repeatable.")
    Map<String, String> overrides = new LinkedHashMap<>();

    @Override
    public Integer call() throws Exception {
        ForegroundServer.run("ZooKeeper", this::start, ConfiguredZooKeeper::halted);
        return ExitCode.OK;
    }

    private ConfiguredZooKeeper start() {
        Map<String, String> settings = readFile();
        settings.putAll(overrides);
        var server = ConfiguredZooKeeper.start(settings, id == null ? OptionalInt.empty() : OptionalInt.of(id));
        new ContainerSupport(System.getenv()).announceZooKeeper(server.address());
        return server;
    }

    private Map<String, String> readFile() {
        var properties = new Properties();
        try {
            properties.load(new StringReader(Files.readString(file).replaceFirst(BYTE_ORDER_MARK, "")));
        } catch (NoSuchFileException e) {
            throw new CommandException("Cannot read the settings in " + file + ": there is no such file.", e);
        } catch (IOException | IllegalArgumentException e) {
            throw new CommandException("Cannot read " + file + " as a properties file in UTF-8: " + e, e);
        }
        Map<String, String> settings = new LinkedHashMap<>();
        properties.stringPropertyNames().forEach(name -> settings.put(name, properties.getProperty(name)));
        return settings;
    }
}
