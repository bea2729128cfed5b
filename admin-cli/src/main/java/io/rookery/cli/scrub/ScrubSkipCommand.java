package io.rookery.cli.scrub;

import io.rookery.cli.client.AdminConnection;
import io.rookery.cli.client.BrokerCalls;
import io.rookery.cli.client.ClusterOptions;
import io.rookery.cli.console.CommandException;
import io.rookery.cli.console.Console;
import io.rookery.healing.scrub.RepairState;
import io.rookery.protocol.ErrorCode;
import io.rookery.protocol.message.SkipDamageRequest;
import io.rookery.protocol.message.SkipDamageResponse;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Collectors;
import org.apache.kafka.common.Node;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;
import picocli.CommandLine.Spec;

@Command(
        name = "skip",
        header = "Give up the damaged records of a partition that no replica can mend, so that readers pass them.",
        description =
                "Each damaged replica first takes what the others have of the range. The damaged bytes are kept as a stray log. A range that is waiting may have a good copy on a broker that is down.",
        footer = {"%nExample:", "  rookery scrub skip orders --partition 3"})
final class ScrubSkipCommand implements Runnable {
    /** A broker answers once it has written the segments again. */
    private static final int PATIENCE_MILLIS = 600_000;

    @Spec
    CommandSpec command;

    @Mixin
    ClusterOptions cluster;

    @Mixin
    Console console;

    @Parameters(paramLabel = "TOPIC", description = "The topic that 'rookery health' names.")
    String topic;

    @Option(names = "--partition", paramLabel = "N", required = true, description = "The partition.")
    int partition;

    @Option(
            names = {"-y", "--yes"},
            description = "Do not ask first. Without a terminal, nothing is given up unless this is given.")
    boolean yes;

    @Override
    public void run() {
        // An address given to the parent would be passed over, and the default cluster would lose its records.
        if (!command.parent().commandLine().getParseResult().matchedOptions().isEmpty()) {
            throw console.wrongUse("Put the options after 'skip'");
        }
        DamageListing lost = find();
        console.tell(lost.table());
        if (!yes && !console.isInteractive()) {
            throw new CommandException("Nothing has changed. Add --yes to give these records up.");
        }
        if (!yes && !console.ask("Give these records up?")) {
            throw new CommandException("Nothing has changed.");
        }
        Map<Node, SkipDamageRequest> requests = lost.items().stream()
                .collect(Collectors.groupingBy(
                        DamageListing.Item::broker, Collectors.collectingAndThen(Collectors.toList(), this::request)));
        Map<Node, SkipDamageResponse> answers = new BrokerCalls(cluster, PATIENCE_MILLIS).call(requests, 0);
        for (Node broker : requests.keySet()) {
            SkipDamageResponse answer = answers.get(broker);
            if (answer == null || answer.errorCode() != ErrorCode.NONE) {
                throw new CommandException("Cannot skip the damage on broker %d: %s"
                        .formatted(
                                broker.id(),
                                answer == null
                                        ? "it has not answered. Run the command again."
                                        : answer.errorMessage()));
            }
        }
        console.show(
                lost.table(),
                "Readers pass these offsets now. 'rookery stray list' shows where the damaged bytes are kept.");
    }

    private DamageListing find() {
        List<Node> brokers;
        try (AdminConnection connection = cluster.connect()) {
            List<Integer> replicas =
                    connection.partitions(topic, List.of(partition)).get(0).replicas();
            brokers = connection.brokers().values().stream()
                    .filter(broker -> replicas.contains(broker.id()))
                    .toList();
        }
        var calls = new BrokerCalls(cluster, BrokerCalls.PATIENCE_MILLIS);
        List<DamageListing.Item> lost = DamageListing.ofAll(
                        DamageListing.able(DamageListing.greet(brokers, calls)), Optional.of(topic), calls)
                .items()
                .stream()
                .filter(item -> item.range().partition() == partition && !item.isIn(RepairState.MENDING))
                .toList();
        if (lost.isEmpty()) {
            throw new CommandException(
                    "No running broker has damage in %s-%d that it cannot mend. 'rookery scrub --topic %s' looks for damage."
                            .formatted(topic, partition, topic));
        }
        return new DamageListing(lost);
    }

    private SkipDamageRequest request(List<DamageListing.Item> ofOneBroker) {
        return new SkipDamageRequest(
                topic,
                partition,
                ofOneBroker.get(0).range().topicId(),
                ofOneBroker.stream()
                        .map(item -> new SkipDamageRequest.Range(
                                item.range().fromOffset(), item.range().toOffset()))
                        .toList());
    }
}
