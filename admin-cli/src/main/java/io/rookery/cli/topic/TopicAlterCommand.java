package io.rookery.cli.topic;

import io.rookery.cli.client.AdminConnection;
import io.rookery.cli.client.ClusterOptions;
import io.rookery.cli.client.ConfigCalls;
import io.rookery.cli.config.SettingChanges;
import io.rookery.cli.console.Console;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(
        name = "alter",
        header = "Change a topic's settings.",
        description = "If one is refused, none changes.",
        footer = {"%nExample:", "  rookery topic alter orders --config cleanup.policy=compact --unset retention.ms"})
final class TopicAlterCommand implements Runnable {
    @Mixin
    ClusterOptions cluster;

    @Mixin
    Console console;

    @Parameters(paramLabel = "NAME", description = "The topic.")
    String name;

    @Option(names = "--config", paramLabel = "KEY=VALUE", description = "A setting to give a value. Repeatable.")
    Map<String, String> set = new LinkedHashMap<>();

    @Option(names = "--unset", paramLabel = "KEY", description = "A setting to return to its default. Repeatable.")
    List<String> unset = new ArrayList<>();

    @Override
    public void run() {
        if (set.isEmpty() && unset.isEmpty()) {
            throw console.wrongUse("Say what to change, with --config or --unset");
        }
        try (AdminConnection connection = cluster.connect()) {
            new SettingChanges(set, unset).apply(connection, ConfigCalls.topic(name), console);
        }
    }
}
