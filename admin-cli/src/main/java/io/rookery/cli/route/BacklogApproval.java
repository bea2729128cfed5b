package io.rookery.cli.route;

import io.rookery.cli.client.AdminConnection;
import io.rookery.cli.client.ConfigCalls;
import io.rookery.cli.console.CommandException;
import io.rookery.cli.console.Console;
import io.rookery.routing.definition.RouteSettings;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import java.util.function.IntToLongFunction;
import org.apache.kafka.clients.admin.AlterConfigOp;
import org.apache.kafka.common.config.ConfigResource;
import org.apache.kafka.common.errors.PolicyViolationException;
import org.apache.kafka.common.errors.UnknownTopicOrPartitionException;
import org.apache.kafka.common.protocol.Errors;
import picocli.CommandLine.Option;

/** Says what routes would lose by a command, and lets it go ahead only on the user's word. */
public final class BacklogApproval {
    @Option(
            names = "--discard-backlog",
            description =
                    "Go ahead even if a route loses records that it has yet to copy. Without it, a terminal is asked.")
    boolean discards;

    /**
     * Runs a deletion of a topic's records, which the brokers refuse while a route owes some of them.
     *
     * @param limits by partition, the offset below which the records go
     */
    public void delete(
            AdminConnection connection, Console console, String topic, IntToLongFunction limits, Runnable deletion) {
        var calls = new RouteCalls(connection);
        List<String> keys = require(console, calls.losses(calls.visibleRoutesOf(List.of(topic)), limits));
        if (!keys.isEmpty()) {
            new ConfigCalls(connection).change(changes(topic, keys, key -> ConfigCalls.set(key, "true")));
        }
        try {
            deletion.run();
        } catch (CommandException refusal) {
            throw explained(refusal, calls, topic, limits);
        } finally {
            if (!keys.isEmpty()) {
                // The word was given for this deletion alone.
                connection.awaitUnless(
                        UnknownTopicOrPartitionException.class,
                        connection
                                .admin()
                                .incrementalAlterConfigs(changes(topic, keys, ConfigCalls::unset))
                                .all(),
                        "unset " + String.join(" and ", keys) + " on topic '" + topic + "'");
            }
        }
    }

    /** Returns the settings that must be true for the brokers to allow the losses. */
    List<String> require(Console console, Map<ConfiguredRoute, String> losses) {
        losses.values().forEach(console::note);
        List<String> keys = losses.keySet().stream()
                .filter(route -> !route.discardsBacklog())
                .map(route -> RouteSettings.DISCARD_BACKLOG.keyOf(route.name()))
                .toList();
        if (!keys.isEmpty() && !discards && !(console.isInteractive() && console.ask("Discard these records?"))) {
            throw new CommandException(
                    "Nothing has changed. Wait until the records are copied, or give --discard-backlog.");
        }
        return keys;
    }

    // An answer to DeleteRecords has no room for a reason.
    private static CommandException explained(
            CommandException refusal, RouteCalls calls, String topic, IntToLongFunction limits) {
        if (!(refusal.getCause() instanceof PolicyViolationException cause)
                || !Errors.POLICY_VIOLATION.message().equals(cause.getMessage())) {
            return refusal;
        }
        Map<ConfiguredRoute, String> losses = calls.losses(calls.visibleRoutesOf(List.of(topic)), limits);
        return losses.isEmpty()
                ? new CommandException(
                        "A broker refused to delete records of topic '%s'. That happens in a compacted topic, and while a route has yet to copy them, which 'rookery route list' shows to those who may read the topic's settings."
                                .formatted(topic),
                        cause)
                : new CommandException(
                        String.join(" ", losses.values()) + " Run the command again to discard them.", cause);
    }

    private static Map<ConfigResource, Collection<AlterConfigOp>> changes(
            String topic, List<String> keys, Function<String, AlterConfigOp> change) {
        return Map.of(ConfigCalls.topic(topic), keys.stream().map(change).toList());
    }
}
