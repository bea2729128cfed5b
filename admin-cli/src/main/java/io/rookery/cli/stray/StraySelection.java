package io.rookery.cli.stray;

import io.rookery.cli.client.BrokerCalls;
import io.rookery.cli.console.CommandException;
import io.rookery.cli.console.Console;
import io.rookery.cli.console.Words;
import io.rookery.protocol.ErrorCode;
import io.rookery.protocol.Uuid;
import io.rookery.protocol.message.AlterReplicaLogDirsRequest;
import io.rookery.protocol.message.AlterReplicaLogDirsResponse;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Collectors;
import org.apache.kafka.common.Node;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

/** The stray logs that a command is about, and the changes to them. */
final class StraySelection {
    private static final int VERSION = 2;

    @Parameters(paramLabel = "TOPIC", description = "The topic that the logs came from.")
    String topic;

    @Option(names = "--topic-id", paramLabel = "ID", description = "Only the logs with this topic id.")
    Optional<String> topicId = Optional.empty();

    @Option(
            names = "--path",
            paramLabel = "PATH",
            description = "Only the log that is listed with this path. Repeatable.")
    List<String> paths = new ArrayList<>();

    @Option(
            names = {"-y", "--yes"},
            description = "Do not ask first. Only a terminal is ever asked.")
    boolean yes;

    /** They all have one topic id: a name alone could reach more than its user has in mind. */
    List<Stray> among(StrayListing listing) {
        List<Stray> chosen = listing.strays().stream()
                .filter(stray -> stray.log().topic().equals(topic))
                .filter(stray ->
                        topicId.map(stray.log().topicId().toString()::equals).orElse(true))
                .filter(stray -> paths.isEmpty() || paths.contains(stray.log().path()))
                .toList();
        if (chosen.isEmpty()
                || !chosen.stream().map(stray -> stray.log().path()).toList().containsAll(paths)) {
            throw new CommandException(
                    "No running broker has such a stray log of topic '%s'. 'rookery stray list' shows them."
                            .formatted(topic));
        }
        List<Uuid> ids =
                chosen.stream().map(stray -> stray.log().topicId()).distinct().toList();
        if (ids.size() > 1) {
            throw new CommandException("The logs come from %d topics named '%s'. Choose one with --topic-id: %s."
                    .formatted(ids.size(), topic, Words.some(ids)));
        }
        return chosen;
    }

    /** Shows the logs, and returns if the command may go on. */
    void confirm(Console console, List<Stray> strays, String question) {
        console.tell(Stray.table(strays));
        if (!yes && console.isInteractive() && !console.ask(question)) {
            throw new CommandException("Nothing has changed.");
        }
    }

    /** Has each broker make the change to its own logs. The action completes the sentence "Cannot ...". */
    static void alter(
            List<Stray> strays, AlterReplicaLogDirsRequest.StrayLog change, BrokerCalls calls, String action) {
        Map<Node, AlterReplicaLogDirsRequest> requests = strays.stream()
                .collect(Collectors.groupingBy(
                        Stray::broker,
                        Collectors.collectingAndThen(
                                Collectors.mapping(
                                        stray -> change.toBuilder()
                                                .path(stray.log().path())
                                                .build(),
                                        Collectors.toList()),
                                changes -> new AlterReplicaLogDirsRequest(List.of(), changes))));
        Map<Node, AlterReplicaLogDirsResponse> answers = calls.call(requests, VERSION);
        for (Node broker : requests.keySet()) {
            AlterReplicaLogDirsResponse answer = answers.get(broker);
            if (answer == null || answer.strayLogs().isEmpty()) {
                throw new CommandException(
                        "Cannot %s the logs on broker %d: it has not answered. Run the command again."
                                .formatted(action, broker.id()));
            }
            for (var outcome : answer.strayLogs()) {
                if (outcome.errorCode() != ErrorCode.NONE) {
                    throw new CommandException("Cannot %s %s on broker %d: %s"
                            .formatted(action, outcome.path(), broker.id(), outcome.errorMessage()));
                }
            }
        }
    }
}
