package io.rookery.cli.config;

import io.rookery.cli.client.AdminConnection;
import io.rookery.cli.client.ClusterOptions;
import io.rookery.cli.console.Console;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import picocli.CommandLine.ArgGroup;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Parameters;

@Command(
        name = "unset",
        header = "Return settings to their defaults.",
        footer = {"%nExample:", "  rookery config unset --topic orders retention.ms"})
final class ConfigUnsetCommand implements Runnable {
    @Mixin
    ClusterOptions cluster;

    @Mixin
    Console console;

    @ArgGroup(multiplicity = "1")
    ConfigTarget target;

    @Parameters(paramLabel = "KEY", arity = "1..*", description = "The settings.")
    List<String> keys = new ArrayList<>();

    @Override
    public void run() {
        try (AdminConnection connection = cluster.connect()) {
            new SettingChanges(Map.of(), keys).apply(connection, target.resolve(connection), console);
        }
    }
}
