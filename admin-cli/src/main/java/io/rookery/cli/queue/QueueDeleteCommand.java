package io.rookery.cli.queue;

import io.rookery.cli.client.AdminConnection;
import io.rookery.cli.client.ClusterOptions;
import io.rookery.cli.client.ConfigCalls;
import io.rookery.cli.console.CommandException;
import io.rookery.cli.console.Console;
import io.rookery.cli.console.Json;
import io.rookery.cli.group.DescribedShareGroup;
import io.rookery.queues.settings.ShareSettings;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Parameters;

@Command(
        name = "delete",
        header = "Delete a queue's group and its settings.",
        description =
                "Its workers must be stopped. No record is deleted: its topics stay, until 'rookery topic delete' removes them.",
        footer = {"%nExample:", "  rookery queue delete emails"})
final class QueueDeleteCommand implements Runnable {
    @Mixin
    ClusterOptions cluster;

    @Mixin
    Console console;

    @Parameters(paramLabel = "NAME", description = "The queue.")
    String name;

    @Override
    public void run() {
        Set<String> kept = new TreeSet<>();
        try (AdminConnection connection = cluster.connect()) {
            var calls = new QueueCalls(connection, name);
            Optional<DescribedQueue> queue =
                    DescribedShareGroup.read(connection, name).map(group -> DescribedQueue.of(connection, group));
            // The settings go last, so they may be all that an interrupted run has left.
            Map<String, String> settings = calls.ownSettings();
            if (queue.isEmpty() && settings.isEmpty()) {
                throw DescribedShareGroup.noSuchQueue(name);
            }
            queue.ifPresent(found -> {
                found.requireNoWorkers("delete");
                found.parts()
                        .forEach(part -> part.objectionToDeletion().ifPresent(objection -> {
                            throw new CommandException("Cannot delete queue '%s': %s".formatted(name, objection));
                        }));
                connection.await(
                        connection.admin().deleteShareGroups(List.of(name)).all(), "delete queue '" + name + "'");
                kept.addAll(found.topics());
            });
            Optional.ofNullable(settings.get(ShareSettings.DEAD_LETTER_TOPIC.name()))
                    .filter(topic -> !topic.isBlank())
                    .ifPresent(kept::add);
            if (!settings.isEmpty()) {
                unset(calls, settings.keySet());
            }
        }
        String rest = kept.isEmpty()
                ? ""
                : " The records stay in %s, which 'rookery topic delete' removes.".formatted(String.join(", ", kept));
        console.show(Json.object("name", name, "kept_topics", kept), "Deleted queue " + name + "." + rest);
    }

    private static void unset(QueueCalls calls, Set<String> keys) {
        try {
            new ConfigCalls(calls.connection())
                    .change(Map.of(
                            calls.resource(),
                            keys.stream().map(ConfigCalls::unset).toList()));
        } catch (CommandException e) {
            throw new CommandException(
                    e.getMessage() + " The group is deleted, and running this command again removes its settings.", e);
        }
    }
}
