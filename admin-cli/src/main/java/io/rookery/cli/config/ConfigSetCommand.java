package io.rookery.cli.config;

import io.rookery.cli.client.AdminConnection;
import io.rookery.cli.client.ClusterOptions;
import io.rookery.cli.console.Console;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import picocli.CommandLine.ArgGroup;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Parameters;

@Command(
        name = "set",
        header = "Give settings values.",
        description = "If one is refused, none changes.",
        footer = {"%nExample:", "  rookery config set --cluster min.insync.replicas=2"})
final class ConfigSetCommand implements Runnable {
    @Mixin
    ClusterOptions cluster;

    @Mixin
    Console console;

    @ArgGroup(multiplicity = "1")
    ConfigTarget target;

    @Parameters(paramLabel = "KEY=VALUE", arity = "1..*", description = "The settings.")
    Map<String, String> settings = new LinkedHashMap<>();

    @Override
    public void run() {
        try (AdminConnection connection = cluster.connect()) {
            new SettingChanges(settings, List.of()).apply(connection, target.resolve(connection), console);
        }
    }
}
