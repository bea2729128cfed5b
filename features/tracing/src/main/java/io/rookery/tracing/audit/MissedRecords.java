package io.rookery.tracing.audit;

import static java.util.Objects.requireNonNull;
import static java.util.concurrent.CompletableFuture.completedFuture;

import io.rookery.api.metadata.ClusterSnapshot;
import io.rookery.api.metadata.TopicState;
import io.rookery.api.progress.ProgressKey;
import io.rookery.protocol.ApiException;
import io.rookery.protocol.Bytes;
import io.rookery.protocol.Uuid;
import io.rookery.protocol.message.AuditTopicResponse;
import io.rookery.protocol.message.CollectTraceNotesRequest;
import io.rookery.protocol.message.CollectTraceNotesResponse;
import io.rookery.queues.state.StoredShareState;
import io.rookery.runtime.Stages;
import io.rookery.tracing.count.BatchCounter;
import io.rookery.tracing.count.ReadLoop;
import io.rookery.tracing.evidence.NotePeers;
import io.rookery.tracing.gather.NoteCollector;
import io.rookery.tracing.note.NoteKey;
import io.rookery.tracing.note.RangeNote;
import io.rookery.tracing.query.QueryContext;
import java.util.Collection;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.concurrent.CompletionStage;
import java.util.concurrent.ConcurrentHashMap;
import java.util.stream.Collectors;

/**
 * Keeps the metric of missed records. It audits a partition's last hour only when there is cause: a reset, a jump of a
 * consumer, or a start offset that has passed a group. It runs on the trace's lane, but for the scrape.
 */
public final class MissedRecords {
    private static final long WINDOW_MILLIS = 3_600_000;
    private static final long PAUSE_MILLIS = 60_000;
    private static final int AUDITS_PER_ROUND = 10;
    private static final int CHECKS_PER_ROUND = 1000;

    private record Suspects(Set<Integer> partitions, boolean isOnlyRemoval) {}

    private record Audited(Uuid topicId, int partition) {}

    private final QueryContext context;
    private final NoteCollector collector;
    private final long delayMillis;
    private final Map<NoteKey, Suspects> suspects = new LinkedHashMap<>();
    private final Map<Audited, List<AuditTopicResponse.Finding>> findings = new ConcurrentHashMap<>();
    // By group, read at most once in a round.
    private final Map<String, CompletionStage<Map<ProgressKey, NavigableMap<Long, Bytes>>>> queues = new HashMap<>();
    private boolean isDue;
    private long nextRoundMillis;
    private int audits;
    private int checks;

    /** The delay leaves a consumer that has jumped the time to commit. */
    public MissedRecords(QueryContext context, NoteCollector collector, long delayMillis) {
        this.context = context;
        this.collector = collector;
        this.delayMillis = delayMillis;
    }

    /** Whether the note is cause for an audit. */
    public static boolean isSuspicious(RangeNote note) {
        return switch (note.event()) {
            case RESET -> note.from() >= 0 && note.to() > note.from();
            case FETCHED -> note.isJump() && note.from() > note.number();
            case FETCH_REFUSED, OFFSET_DELETED, REMOVED_UNFINISHED, QUEUE_RESET -> true;
            default -> false;
        };
    }

    public void suspect(Uuid topicId, int partition, boolean isRemoval) {
        suspects.merge(
                NoteKey.of(topicId, partition),
                new Suspects(new TreeSet<>(Set.of(partition)), isRemoval),
                (known, more) -> {
                    known.partitions().add(partition);
                    return new Suspects(known.partitions(), known.isOnlyRemoval() && isRemoval);
                });
        scheduleRound();
    }

    /** By topic, group and cause. */
    public Map<Map<String, String>, Long> lastHour() {
        long since = context.nowMillis() - WINDOW_MILLIS;
        Map<Uuid, String> names = context.broker().metadata().snapshot().topicNames();
        Map<Map<String, String>, Long> series = new HashMap<>();
        findings.forEach((audited, found) -> found.stream()
                .filter(finding -> finding.timeMs() >= since && names.containsKey(audited.topicId()))
                .forEach(finding -> series.merge(
                        Map.of(
                                "topic",
                                requireNonNull(names.get(audited.topicId())),
                                "group",
                                finding.group(),
                                "cause",
                                finding.kind()),
                        finding.records(),
                        Long::sum)));
        return series;
    }

    private void scheduleRound() {
        if (!isDue && !suspects.isEmpty()) {
            isDue = true;
            collector.after(Math.max(delayMillis, nextRoundMillis - monotonicMillis()), this::runRound);
        }
    }

    private void runRound() {
        audits = 0;
        checks = 0;
        long since = context.nowMillis() - WINDOW_MILLIS;
        findings.values().removeIf(found -> found.stream().allMatch(finding -> finding.timeMs() < since));
        ReadLoop.repeat(collector::execute, this::reviewNext)
                .whenCompleteAsync(
                        (done, failure) -> {
                            queues.clear();
                            isDue = false;
                            nextRoundMillis = monotonicMillis() + PAUSE_MILLIS;
                            scheduleRound();
                        },
                        collector::execute);
    }

    private CompletionStage<Boolean> reviewNext() {
        if (suspects.isEmpty() || audits >= AUDITS_PER_ROUND || checks++ >= CHECKS_PER_ROUND) {
            return completedFuture(false);
        }
        NoteKey key = suspects.keySet().iterator().next();
        Suspects next = requireNonNull(suspects.remove(key));
        ClusterSnapshot cluster = context.broker().metadata().snapshot();
        Optional<TopicState> topic =
                Optional.ofNullable(cluster.topicNames().get(key.topicId())).flatMap(cluster::topic);
        if (topic.isEmpty() || !collector.isEnabled() || !collector.hasTopic()) {
            return completedFuture(true);
        }
        return completedFuture(topic.get())
                .thenCompose(known -> review(known, next))
                .handleAsync(
                        (done, failure) -> {
                            if (failure != null
                                    && Stages.cause(failure) instanceof ApiException refusal
                                    && refusal.code().isRetriable()) {
                                next.partitions()
                                        .forEach(partition -> suspect(key.topicId(), partition, next.isOnlyRemoval()));
                                return false;
                            }
                            return true;
                        },
                        collector::execute);
    }

    private CompletionStage<Void> review(TopicState topic, Suspects next) {
        Map<Integer, List<Integer>> byLeader = next.partitions().stream()
                .filter(topic.partitions()::containsKey)
                .collect(Collectors.groupingBy(
                        partition -> context.leaderOf(topic, partition), TreeMap::new, Collectors.toList()));
        List<Integer> led =
                Objects.requireNonNullElse(byLeader.remove(context.broker().brokerId()), List.of());
        NotePeers peers = context.sources().peers();
        byLeader.forEach((leader, partitions) -> peers.ask(
                leader,
                new CollectTraceNotesRequest(topic.id(), partitions, false, true),
                () -> completedFuture(CollectTraceNotesResponse.DEFAULT)));
        if (led.isEmpty() || !next.isOnlyRemoval()) {
            return audit(topic, led);
        }
        // Retention moves the start of most partitions all day, and as a rule no group is behind it.
        return peers.collectFromAll(new CollectTraceNotesRequest(topic.id(), led, false, false))
                .thenComposeAsync(answers -> behindTheStart(topic, led, answers.values()), collector::execute)
                .thenComposeAsync(behind -> audit(topic, behind), collector::execute);
    }

    private CompletionStage<List<Integer>> behindTheStart(
            TopicState topic, List<Integer> led, Collection<CollectTraceNotesResponse> answers) {
        Map<Integer, Long> lowest = new HashMap<>();
        answers.stream()
                .flatMap(answer -> answer.positions().stream())
                .forEach(position -> lowest.merge(position.partitionIndex(), position.offset(), Math::min));
        // A queue without workers notices no removal, so only its stored state can tell.
        return Stages.all(answers.stream()
                        .flatMap(answer -> answer.shareGroups().stream())
                        .map(this::stateOf)
                        .toList())
                .thenApplyAsync(
                        states -> {
                            states.forEach(keys -> keys.forEach((key, entries) -> {
                                if (key.topicId().equals(topic.id()) && led.contains(key.partition())) {
                                    lowest.merge(key.partition(), firstUnfinished(entries), Math::min);
                                }
                            }));
                            return led.stream()
                                    .filter(partition -> lowest.getOrDefault(partition, Long.MAX_VALUE)
                                            < context.led(topic, partition)
                                                    .log()
                                                    .startOffset())
                                    .toList();
                        },
                        collector::execute);
    }

    /** Consumer groups are reviewed also while the store is unavailable. */
    private CompletionStage<Map<ProgressKey, NavigableMap<Long, Bytes>>> stateOf(String queue) {
        return queues.computeIfAbsent(
                queue,
                group -> context.sources()
                        .progress()
                        .readAll(StoredShareState.ownerOf(group))
                        .exceptionally(failure -> Map.of()));
    }

    private static long firstUnfinished(Map<Long, Bytes> entries) {
        StoredShareState state = StoredShareState.read(entries);
        return state.ranges().isEmpty()
                ? state.head().endOffset()
                : state.ranges().get(0).first();
    }

    private CompletionStage<Void> audit(TopicState topic, List<Integer> partitions) {
        if (partitions.isEmpty()) {
            return completedFuture(null);
        }
        audits++;
        var question = new AuditQuestion(
                topic, group -> true, context.nowMillis() - WINDOW_MILLIS, BatchCounter.PERIOD_MILLIS, false);
        return new BlockAudit(context, question, partitions, () -> completedFuture(null))
                .run()
                .thenAccept(totals -> {
                    List<AuditTopicResponse.Finding> all =
                            totals.answer().build().findings();
                    partitions.forEach(partition -> findings.put(
                            new Audited(topic.id(), partition),
                            all.stream()
                                    .filter(finding -> finding.partitionIndex() == partition
                                            && !finding.kind().equals("unknown"))
                                    .toList()));
                });
    }

    private long monotonicMillis() {
        return context.broker().environment().clock().monotonicMillis();
    }
}
