package io.rookery.cli.trace;

import io.rookery.cli.client.AdminConnection;
import io.rookery.cli.client.ClusterOptions;
import io.rookery.cli.console.Console;
import io.rookery.cli.console.DurationConverter;
import io.rookery.cli.console.Json;
import io.rookery.cli.console.Table;
import io.rookery.protocol.ApiError;
import io.rookery.protocol.message.AuditTopicRequest;
import io.rookery.protocol.message.AuditTopicResponse;
import io.rookery.tracing.audit.AuditTotals;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.SortedMap;
import java.util.concurrent.Callable;
import java.util.function.LongFunction;
import java.util.stream.Stream;
import picocli.CommandLine.Command;
import picocli.CommandLine.ExitCode;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

/** {@code rookery audit}. */
@Command(
        name = "audit",
        header = "Count a topic's records, and those that its groups have read and missed.",
        description =
                "It exits with 1 if a group has skipped records, if any were removed before a group read them, or if the copy in --against differs.",
        footer = {"%nExample:", "  rookery audit orders --group billing --since 2h"})
public final class AuditCommand implements Callable<Integer> {
    private static final Duration TEN_MINUTES = Duration.ofMinutes(10);
    private static final Duration LONGEST_IN_DETAIL = Duration.ofHours(6).plusMinutes(1);

    @Mixin
    ClusterOptions cluster;

    @Mixin
    Console console;

    @Parameters(paramLabel = "TOPIC", description = "The topic.")
    String topic;

    @Option(names = "--group", paramLabel = "NAME", description = "Only this group or queue.")
    Optional<String> group = Optional.empty();

    @Option(
            names = "--since",
            paramLabel = "TIME",
            converter = SinceOption.class,
            description = "From when: " + SinceOption.FORMS + ". Default: 1d")
    Optional<Instant> since = Optional.empty();

    @Option(
            names = "--period",
            paramLabel = "LENGTH",
            converter = DurationConverter.class,
            description = "What a row covers: a multiple of 10m. Default: 10m for up to six hours, and else 1h")
    Optional<Duration> period = Optional.empty();

    @Option(
            names = "--against",
            paramLabel = "HOST:PORT",
            description =
                    "Also read the topic here and in this other cluster, which may be Kafka, and compare the counts by timestamp.")
    Optional<String> against = Optional.empty();

    @Option(names = "--against-topic", paramLabel = "NAME", description = "The copy's name there. Default: the same")
    Optional<String> againstTopic = Optional.empty();

    @Option(
            names = "--against-config",
            paramLabel = "FILE",
            description = "Kafka client properties for the other cluster.")
    Optional<Path> againstConfig = Optional.empty();

    @Override
    public Integer call() {
        Instant now = Instant.now();
        Instant from = since.orElse(now.minus(Duration.ofDays(1)));
        long periodMillis = period.orElse(
                        from.isAfter(now.minus(LONGEST_IN_DETAIL)) ? TEN_MINUTES : Duration.ofHours(1))
                .toMillis();
        if (periodMillis == 0 || periodMillis % TEN_MINUTES.toMillis() != 0) {
            throw console.wrongUse("--period must be a multiple of 10m");
        }
        if (against.isEmpty() && (againstTopic.isPresent() || againstConfig.isPresent())) {
            throw console.wrongUse("--against-topic and --against-config need --against");
        }
        long sinceMillis = from.toEpochMilli() - from.toEpochMilli() % periodMillis;
        Optional<ClusterOptions> other = against.map(address -> cluster.another("--against", address, againstConfig));
        var report = new AuditReport(audit(sinceMillis, periodMillis));
        Map<String, Object> json = Json.object(
                "topic", topic,
                "since", sinceMillis,
                "period_ms", periodMillis,
                "periods", report.stored(Long::valueOf),
                "groups", report.groups(Long::valueOf),
                "findings", report.findings(Long::valueOf),
                "caveats", report.totals().caveats());
        List<Object> paragraphs = report.paragraphs();
        boolean differs = other.isPresent()
                && compare(other.get(), new TimestampCounts(console, sinceMillis, periodMillis), json, paragraphs);
        console.show(json, paragraphs.toArray());
        return report.missed() > 0 || differs ? ExitCode.SOFTWARE : ExitCode.OK;
    }

    private AuditTopicResponse audit(long sinceMillis, long periodMillis) {
        try (AdminConnection connection = cluster.connect()) {
            int partitions = connection.partitions(topic, List.of()).size();
            var calls = new TraceCalls(connection);
            var totals = new AuditTotals();
            var request = new AuditTopicRequest(topic, group.orElse(null), sinceMillis, periodMillis, null, 0);
            int broker = TraceCalls.ANY_BROKER;
            do {
                AuditTopicResponse step = calls.step(
                        broker,
                        request,
                        answer -> new ApiError(answer.errorCode(), answer.errorMessage()),
                        "audit topic '" + topic + "'");
                totals.add(step);
                request = request.toBuilder()
                        .remaining(step.remaining())
                        .cursor(step.cursor())
                        .build();
                broker = step.nextBroker();
                if (broker >= 0 && (console.isInteractive() || step.cursor() != 0)) {
                    console.progress("Counting: %d of %d partitions to go."
                            .formatted(step.remaining().size(), partitions));
                }
            } while (broker >= 0);
            return totals.answer().build();
        }
    }

    /** Returns whether the counts differ. */
    private boolean compare(
            ClusterOptions other, TimestampCounts counts, Map<String, Object> json, List<Object> paragraphs) {
        SortedMap<Long, Long> here = counts.in(cluster, topic);
        SortedMap<Long, Long> there = counts.in(other, againstTopic.orElse(topic));
        json.put("against", comparison(here, there, Long::valueOf));
        paragraphs.add(comparison(here, there, ShownTime::minute));
        paragraphs.add(
                here.equals(there)
                        ? "Both clusters have as many records with timestamps in each period."
                        : "The counts differ. In the latest period, a mirror may only be behind.");
        return !here.equals(there);
    }

    private static Table comparison(
            SortedMap<Long, Long> here, SortedMap<Long, Long> there, LongFunction<Object> time) {
        var table = new Table("FROM", "HERE", "THERE", "DIFFERENCE");
        Stream.concat(here.keySet().stream(), there.keySet().stream())
                .distinct()
                .sorted()
                .forEach(start -> {
                    long ours = here.getOrDefault(start, 0L);
                    long theirs = there.getOrDefault(start, 0L);
                    table.add(time.apply(start), ours, theirs, theirs - ours);
                });
        return table;
    }
}
