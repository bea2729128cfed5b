package io.rookery.cli.trace;

import io.rookery.cli.client.AdminConnection;
import io.rookery.cli.client.ClusterOptions;
import io.rookery.cli.console.CommandException;
import io.rookery.cli.console.Console;
import io.rookery.cli.console.Json;
import io.rookery.cli.console.Words;
import io.rookery.protocol.message.SearchRecordsRequest;
import java.time.Instant;
import java.util.ArrayList;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

/** {@code rookery trace}. */
@Command(
        name = "trace",
        header = "Tell what happened to a record.",
        description =
                "It shows who stored and fetched it, its transaction, each group and queue, its expiry, and its copies in other topics. It exits with 1 if no record is found.",
        footer = {"%nExample:", "  rookery trace orders --key order-4711 --since 1d"})
public final class TraceCommand implements Runnable {
    @Mixin
    ClusterOptions cluster;

    @Mixin
    Console console;

    @Parameters(paramLabel = "TOPIC", description = "The topic.")
    String topic;

    @Option(
            names = "--key",
            paramLabel = "KEY",
            description =
                    "Find records with this key, in the partitions to which the Java producer and librdkafka hash it.")
    Optional<String> key = Optional.empty();

    @Option(
            names = "--header",
            paramLabel = "NAME=VALUE",
            description = "Find records with this header, or with any of this name. Repeatable.")
    List<String> headers = new ArrayList<>();

    @Option(names = "--partition", paramLabel = "N", split = ",", description = "Look only in these partitions.")
    List<Integer> partitions = new ArrayList<>();

    @Option(names = "--all-partitions", description = "Look for the key in every partition.")
    boolean allPartitions;

    @Option(names = "--offset", paramLabel = "N", description = "Trace the record at this offset of --partition.")
    Optional<Long> offset = Optional.empty();

    @Option(
            names = "--since",
            paramLabel = "TIME",
            converter = SinceOption.class,
            description = "Search from this timestamp on: " + SinceOption.FORMS + ". Default: the oldest record")
    Optional<Instant> since = Optional.empty();

    @Option(names = "--limit", paramLabel = "N", description = "Stop after finding so many records. Default: 10")
    int limit = 10;

    @Override
    public void run() {
        checkOptions();
        List<RecordStory> stories;
        List<String> remarks = new ArrayList<>();
        try (AdminConnection connection = cluster.connect()) {
            List<Integer> numbers = connection.partitions(topic, partitions).stream()
                    .map(partition -> partition.id().partition())
                    .toList();
            var calls = new TraceCalls(connection);
            var reader = new RecordStory.Reader(calls, console);
            if (offset.isEmpty()) {
                stories = search(calls, numbers, remarks).matches().stream()
                        .map(match -> reader.read(topic, match.partitionIndex(), match.offset(), Optional.empty(), 0))
                        .toList();
            } else if (numbers.size() == 1) {
                stories = List.of(reader.read(topic, numbers.get(0), offset.get(), Optional.empty(), 0));
            } else {
                throw console.wrongUse("--offset needs one --partition");
            }
        }
        List<Object> paragraphs = new ArrayList<>();
        Set<String> caveats = new LinkedHashSet<>(remarks);
        stories.stream().flatMap(RecordStory::withCopies).forEach(story -> {
            paragraphs.addAll(List.of(story.heading(), story.table()));
            caveats.addAll(story.caveats());
        });
        paragraphs.addAll(caveats);
        console.show(
                Json.object("records", stories.stream().map(RecordStory::json).toList(), "caveats", remarks),
                paragraphs.toArray());
    }

    private void checkOptions() {
        boolean searches = key.isPresent() || !headers.isEmpty();
        if (searches == offset.isPresent()) {
            throw console.wrongUse("Name the record with --key or --header, or else with --partition and --offset");
        }
        if (offset.isPresent() && since.isPresent()) {
            throw console.wrongUse("--since narrows a search, and --offset needs none");
        }
        if (allPartitions && !partitions.isEmpty()) {
            throw console.wrongUse("Use either --partition or --all-partitions");
        }
        if (limit < 1) {
            throw console.wrongUse("--limit must be at least 1");
        }
    }

    private RecordSearch search(TraceCalls calls, List<Integer> numbers, List<String> remarks) {
        boolean isChosen = allPartitions || !partitions.isEmpty();
        RecordSearch found = RecordSearch.run(
                calls,
                console,
                SearchRecordsRequest.builder()
                        .topic(topic)
                        .key(key.orElse(null))
                        .headers(headers)
                        .sinceMs(since.map(Instant::toEpochMilli).orElse(0L))
                        .partitions(isChosen ? numbers : null)
                        .limit(limit)
                        .build());
        if (!isChosen && found.partitions().size() < found.partitionCount()) {
            remarks.add(
                    "The search covered only the key's partition%s %s, of %d. If the producer chose another, or partitions were added, use --all-partitions."
                            .formatted(
                                    found.partitions().size() == 1 ? "" : "s",
                                    Words.some(found.partitions()),
                                    found.partitionCount()));
        }
        if (found.matches().isEmpty()) {
            throw new CommandException(
                    String.join(" ", "Found no such record in topic '%s'.".formatted(topic), String.join(" ", remarks))
                            .strip());
        }
        if (found.isCut()) {
            remarks.add("The search stopped after %s. Raise --limit, or narrow it with --since."
                    .formatted(Words.count(limit, "record")));
        }
        return found;
    }
}
