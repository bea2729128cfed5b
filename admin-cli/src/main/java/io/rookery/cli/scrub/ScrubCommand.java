package io.rookery.cli.scrub;

import static java.util.Objects.requireNonNull;

import io.rookery.cli.client.AdminConnection;
import io.rookery.cli.client.BrokerCalls;
import io.rookery.cli.client.ClusterOptions;
import io.rookery.cli.console.ByteSize;
import io.rookery.cli.console.Console;
import io.rookery.cli.console.Json;
import io.rookery.cli.console.Table;
import io.rookery.cli.console.Words;
import io.rookery.protocol.message.ApiVersionsResponse;
import io.rookery.protocol.message.ScrubLogsResponse;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.SortedMap;
import java.util.SortedSet;
import java.util.TreeSet;
import java.util.concurrent.Callable;
import java.util.stream.Stream;
import org.apache.kafka.common.Node;
import picocli.CommandLine.Command;
import picocli.CommandLine.ExitCode;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

/** {@code rookery scrub}. */
@Command(
        name = "scrub",
        header = "Check every replica's records on disk now, and mend what is damaged.",
        description =
                "Each broker reads its logs at up to rookery.scrub.max.bytes.per.second, and mends what it finds from the other replicas. It goes on if the command is interrupted. The command exits with 1 if damage remains, or if a replica could not be checked.",
        synopsisSubcommandLabel = "[VERB]",
        subcommands = ScrubSkipCommand.class,
        footer = {"%nExample:", "  rookery scrub --topic orders"})
public final class ScrubCommand implements Callable<Integer> {
    @Mixin
    ClusterOptions cluster;

    @Mixin
    Console console;

    @Option(names = "--topic", paramLabel = "NAME", description = "Only this topic. Default: all, internal ones too.")
    Optional<String> topic = Optional.empty();

    @Override
    public Integer call() {
        SortedMap<Integer, Node> running;
        SortedSet<Integer> holders = new TreeSet<>();
        try (AdminConnection connection = cluster.connect()) {
            running = connection.brokers();
            topic.map(name -> connection.partitions(name, List.of()))
                    .orElseGet(connection::allPartitions)
                    .forEach(partition -> holders.addAll(partition.replicas()));
        }
        var calls = new BrokerCalls(cluster, BrokerCalls.PATIENCE_MILLIS);
        Map<Node, ApiVersionsResponse> greetings = DamageListing.greet(
                running.values().stream()
                        .filter(broker -> holders.contains(broker.id()))
                        .toList(),
                calls);
        List<Node> able = DamageListing.able(greetings);
        var watch = new ScrubWatch(calls, console, topic);
        Map<Node, ScrubLogsResponse> results = watch.scrub(able);
        List<Node> finished = results.keySet().stream()
                .filter(broker -> requireNonNull(results.get(broker)).isDone())
                .toList();

        List<String> unchecked = new ArrayList<>();
        for (int id : holders) {
            Node broker = running.get(id);
            if (broker == null) {
                unchecked.add("Broker " + id + " is not running.");
            } else if (greetings.containsKey(broker) && !able.contains(broker)) {
                unchecked.add("Broker " + id + " runs Kafka or an earlier release, which cannot scrub.");
            } else if (!finished.contains(broker)) {
                unchecked.add("Broker " + id + " has stopped answering, or has restarted.");
            }
        }
        return show(results, watch.awaitRepairs(finished), unchecked) ? ExitCode.OK : ExitCode.SOFTWARE;
    }

    /** Returns whether all was checked, and is whole now. */
    private boolean show(Map<Node, ScrubLogsResponse> results, DamageListing remaining, List<String> unchecked) {
        var found = new Table("TOPIC", "PARTITION", "BROKER", "DAMAGED-SEGMENTS", "WRONG-INDEXES");
        results.forEach((broker, result) -> result.findings().forEach(finding -> {
            if (!finding.isChecked()) {
                unchecked.add(
                        "Broker %d could not read %s-%d.".formatted(broker.id(), finding.topic(), finding.partition()));
            }
            if (finding.damagedSegments() + finding.wrongIndexes() > 0) {
                found.add(
                        finding.topic(),
                        finding.partition(),
                        broker.id(),
                        finding.damagedSegments(),
                        finding.wrongIndexes());
            }
        }));
        var bytes = new ByteSize(results.values().stream()
                .mapToLong(ScrubLogsResponse::checkedBytes)
                .sum());
        int replicas =
                results.values().stream().mapToInt(ScrubLogsResponse::replicas).sum();
        boolean whole = remaining.isEmpty() && unchecked.isEmpty();
        String verdict = !remaining.isEmpty()
                ? remaining.describe()
                : found.size() == 0 ? " No damage was found." : " All damaged records are mended.";
        String summary = "Checked %s in %s on %s.%s%s"
                .formatted(
                        bytes,
                        Words.count(replicas, "replica"),
                        Words.count(results.size(), "broker"),
                        verdict,
                        unchecked.isEmpty() ? "" : " Not all was checked. " + String.join(" ", unchecked));
        console.show(
                Json.object(
                        "whole",
                        whole,
                        "replicas",
                        replicas,
                        "checked_bytes",
                        bytes,
                        "found",
                        found,
                        "damaged",
                        remaining.table(),
                        "unchecked",
                        unchecked),
                Stream.concat(Stream.of(found, remaining.table()).filter(table -> table.size() > 0), Stream.of(summary))
                        .toArray());
        return whole;
    }
}
