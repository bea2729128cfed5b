package io.rookery.cli.stray;

import io.rookery.cli.client.AdminConnection;
import io.rookery.cli.client.BrokerCalls;
import io.rookery.cli.client.ClusterOptions;
import io.rookery.cli.console.CommandException;
import io.rookery.cli.console.Console;
import io.rookery.cli.console.Json;
import io.rookery.cli.console.Words;
import io.rookery.protocol.ErrorCode;
import io.rookery.protocol.Uuid;
import io.rookery.protocol.message.AlterReplicaLogDirsRequest;
import io.rookery.protocol.message.CreateTopicsRequest;
import io.rookery.protocol.message.CreateTopicsResponse;
import io.rookery.registry.configs.ConfigStore;
import java.security.SecureRandom;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.SortedMap;
import java.util.stream.IntStream;
import org.apache.kafka.common.Node;
import org.apache.kafka.common.utils.Time;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

@Command(
        name = "restore",
        header = "Make a new topic of the stray logs of an earlier one.",
        description =
                "Each partition gets its replicas where its copies are, and the copy that goes furthest leads. Records keep their offsets. The topic keeps every record until you set its retention. Start every broker that may have a copy first.",
        footer = {"%nExample:", "  rookery stray restore orders --as orders-recovered"})
final class StrayRestoreCommand implements Runnable {
    private static final int CREATE_TOPICS_VERSION = 7;
    private static final int POLL_MILLIS = 100;

    @Mixin
    ClusterOptions cluster;

    @Mixin
    Console console;

    @Mixin
    StraySelection selection;

    @Option(names = "--as", paramLabel = "NAME", description = "The new topic's name. Default: that of the earlier one")
    Optional<String> newName = Optional.empty();

    @Override
    public void run() {
        String name = newName.orElse(selection.topic);
        var calls = new BrokerCalls(cluster, BrokerCalls.PATIENCE_MILLIS);
        try (AdminConnection connection = cluster.connect()) {
            SortedMap<Integer, Node> brokers = connection.brokers();
            StrayListing listing = StrayListing.takeOrExplain(brokers.values(), calls, console);
            var plan = RestorePlan.of(selection.among(listing), List.copyOf(brokers.keySet()));
            Node controller = controller(connection, listing);
            var topic = new CreateTopicsRequest(List.of(wish(name, plan)), BrokerCalls.PATIENCE_MILLIS, false);
            create(topic.toBuilder().validateOnly(true).build(), controller, calls);
            if (!plan.empty().isEmpty()) {
                console.note("No running broker has a copy of partitions %s, which will be empty."
                        .formatted(Words.some(plan.empty())));
            }
            selection.confirm(console, plan.copies(), "Make topic " + name + " of these logs?");
            StraySelection.alter(
                    plan.copies(),
                    AlterReplicaLogDirsRequest.StrayLog.builder()
                            .restoreTopic(name)
                            .restoreTopicId(topic.topics().get(0).restoredId())
                            .build(),
                    calls,
                    "restore");
            create(topic, controller, calls);
            awaitLeaders(connection, name, plan.replicas().size());
            console.show(
                    Json.object(
                            "name",
                            name,
                            "partitions",
                            plan.replicas().size(),
                            "empty_partitions",
                            plan.empty(),
                            "logs",
                            Stray.table(plan.copies())),
                    "Restored topic %s with %s. It keeps every record until you set retention.ms or cleanup.policy."
                            .formatted(name, Words.count(plan.replicas().size(), "partition")));
        }
    }

    // Any other controller would ignore the id, and create an empty topic.
    private static Node controller(AdminConnection connection, StrayListing listing) {
        Node controller = connection.await(connection.admin().describeCluster().controller(), "find the controller");
        if (controller == null || listing.gaps().containsKey(controller.id())) {
            throw new CommandException(
                    "A restore needs a controller that can list stray logs. Try again once such a broker is the controller.");
        }
        return controller;
    }

    private static CreateTopicsRequest.Topic wish(String name, RestorePlan plan) {
        return CreateTopicsRequest.Topic.builder()
                .name(name)
                .restoredId(Uuid.random(new SecureRandom()))
                .numPartitions(-1)
                .replicationFactor((short) -1)
                .assignments(IntStream.range(0, plan.replicas().size())
                        .mapToObj(index -> new CreateTopicsRequest.Assignment(
                                index, plan.replicas().get(index)))
                        .toList())
                .configs(ConfigStore.KEEP_EVERYTHING.entrySet().stream()
                        .map(setting -> new CreateTopicsRequest.Config(setting.getKey(), setting.getValue()))
                        .toList())
                .build();
    }

    private static void create(CreateTopicsRequest request, Node controller, BrokerCalls calls) {
        CreateTopicsResponse answer =
                calls.call(Map.of(controller, request), CREATE_TOPICS_VERSION).get(controller);
        if (answer == null) {
            throw new CommandException(
                    "The controller has not answered. See 'rookery topic list', and run the command again if the topic is not there.");
        }
        var outcome = answer.topics().get(0);
        if (outcome.errorCode() != ErrorCode.NONE) {
            String cure =
                    outcome.errorCode() == ErrorCode.TOPIC_ALREADY_EXISTS ? " Choose another name with --as." : "";
            throw new CommandException("Cannot restore the logs: "
                    + Objects.requireNonNullElse(
                            outcome.errorMessage(), outcome.errorCode().name()) + cure);
        }
    }

    private static void awaitLeaders(AdminConnection connection, String name, int partitions) {
        long deadline = Time.SYSTEM.hiResClockMs() + BrokerCalls.PATIENCE_MILLIS;
        while (connection.partitionsOf(List.of(name)).stream()
                        .filter(partition -> partition.leader().isPresent())
                        .count()
                < partitions) {
            if (Time.SYSTEM.hiResClockMs() > deadline) {
                throw new CommandException(
                        "Topic %s is created, and its logs are still being loaded and compared. Watch 'rookery health'."
                                .formatted(name));
            }
            Time.SYSTEM.sleep(POLL_MILLIS);
        }
    }
}
