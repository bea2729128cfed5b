package io.rookery.cli.config;

import io.rookery.cli.client.AdminConnection;
import io.rookery.cli.client.ClusterOptions;
import io.rookery.cli.client.ConfigCalls;
import io.rookery.cli.console.CommandException;
import io.rookery.cli.console.Console;
import io.rookery.cli.console.Table;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;
import org.apache.kafka.clients.admin.Config;
import org.apache.kafka.clients.admin.ConfigEntry;
import org.apache.kafka.common.config.ConfigResource;
import picocli.CommandLine.ArgGroup;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(
        name = "get",
        header = "Show settings, and where each value comes from.",
        description =
                "Without a key or --all, shows those that do not have their built-in default. A secret's value is never shown.",
        footer = {"%nExample:", "  rookery config get --topic orders retention.ms"})
final class ConfigGetCommand implements Runnable {
    @Mixin
    ClusterOptions cluster;

    @Mixin
    Console console;

    @ArgGroup(multiplicity = "1")
    ConfigTarget target;

    @Parameters(paramLabel = "KEY", description = "The settings to show.")
    List<String> keys = new ArrayList<>();

    @Option(names = "--all", description = "Show the built-in defaults too.")
    boolean all;

    @Override
    public void run() {
        var table = new Table("KEY", "VALUE", "SOURCE");
        try (AdminConnection connection = cluster.connect()) {
            ConfigResource resource = target.resolve(connection);
            chosen(new ConfigCalls(connection).read(resource), resource)
                    .forEach(entry -> table.add(entry.name(), Optional.ofNullable(entry.value()), source(entry)));
        }
        console.show(table);
    }

    private Stream<ConfigEntry> chosen(Config config, ConfigResource resource) {
        if (keys.isEmpty()) {
            return config.entries().stream()
                    .filter(entry -> all || !entry.isDefault())
                    .sorted(Comparator.comparing(ConfigEntry::name));
        }
        return keys.stream()
                .map(key -> Optional.ofNullable(config.get(key))
                        .orElseThrow(() -> new CommandException(
                                "There is no setting '%s' for %s. Leave the key out, and --all shows those that there are."
                                        .formatted(key, ConfigCalls.nameOf(resource)))));
    }

    private static String source(ConfigEntry entry) {
        return switch (entry.source()) {
            case DYNAMIC_TOPIC_CONFIG -> "topic";
            case DYNAMIC_GROUP_CONFIG -> "group";
            case DYNAMIC_BROKER_CONFIG, DYNAMIC_BROKER_LOGGER_CONFIG -> "broker";
            case DYNAMIC_DEFAULT_BROKER_CONFIG -> "cluster";
            case STATIC_BROKER_CONFIG -> "file";
            case DEFAULT_CONFIG -> "default";
            default -> "unknown";
        };
    }
}
