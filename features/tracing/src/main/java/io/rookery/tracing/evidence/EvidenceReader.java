package io.rookery.tracing.evidence;

import static java.util.Objects.requireNonNull;
import static java.util.concurrent.CompletableFuture.completedFuture;

import io.rookery.api.BrokerContext;
import io.rookery.api.metadata.ClusterSnapshot;
import io.rookery.api.metadata.InternalTopics;
import io.rookery.api.metadata.TopicState;
import io.rookery.api.progress.ProgressStore;
import io.rookery.api.route.ApiErrors;
import io.rookery.api.trace.GroupPositions;
import io.rookery.protocol.ApiException;
import io.rookery.protocol.Bytes;
import io.rookery.protocol.ErrorCode;
import io.rookery.protocol.message.CollectTraceNotesRequest;
import io.rookery.protocol.message.CollectTraceNotesResponse;
import io.rookery.protocol.message.ReadTraceNotesRequest;
import io.rookery.protocol.message.ReadTraceNotesResponse;
import io.rookery.queues.state.StoredShareState;
import io.rookery.runtime.Stages;
import io.rookery.tracing.count.ReadLoop;
import io.rookery.tracing.note.CoverageNote;
import io.rookery.tracing.note.NoteFormat;
import io.rookery.tracing.note.TraceNote;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionStage;
import java.util.concurrent.Executor;
import java.util.function.Supplier;

/** One reading of the evidence about some partitions whose notes have the same key. Its steps run one after another. */
public final class EvidenceReader {
    private static final int MAX_WEIGHT = 500_000;
    private static final int MAX_FAILURES = 10;
    private static final int PAUSE_MILLIS = 500;

    /** What it reads with. */
    public record Sources(BrokerContext context, NotePeers peers, ProgressStore progress) {}

    private final Sources sources;
    private final BrokerContext context;
    private final TopicState topic;
    private final List<Integer> partitions;
    private final Supplier<CompletionStage<?>> pace;
    private final Map<Integer, NoteFolder> folders = new TreeMap<>();
    private final Map<Integer, Map<String, StoredShareState>> queues = new HashMap<>();
    private final Set<Long> valueIds = new HashSet<>();
    // Of those that begin alike, only the longest matters.
    private final Map<CoverageNote, CoverageNote> coverage = new LinkedHashMap<>();
    private final List<String> caveats = new ArrayList<>();
    private Map<Integer, CollectTraceNotesResponse> answers = Map.of();
    private long horizonMillis;
    private long nextOffset = -1;
    private int weight;
    private int failures;

    /** The traced offset may be -1. */
    public EvidenceReader(
            Sources sources,
            TopicState topic,
            List<Integer> partitions,
            long tracedOffset,
            Supplier<CompletionStage<?>> pace) {
        this.sources = sources;
        this.topic = topic;
        this.partitions = partitions;
        this.pace = pace;
        context = sources.context();
        partitions.forEach(partition -> folders.put(partition, new NoteFolder(tracedOffset)));
    }

    /** By partition. */
    public CompletionStage<Map<Integer, PartitionEvidence>> readSince(long sinceMillis) {
        Executor readers = context.scheduler().clientReaders();
        return collect()
                .thenCompose(first -> readQueues())
                // A queue's notes must reach as far as its state does.
                .thenCompose(read -> queues.isEmpty() ? completedFuture(null) : collect())
                .thenCompose(collected -> answers.values().stream().anyMatch(CollectTraceNotesResponse::hasNotesTopic)
                        ? ReadLoop.repeat(readers, () -> pace.get().thenCompose(allowed -> readStep(sinceMillis)))
                        : completedFuture(null))
                .thenApplyAsync(done -> result(), readers);
    }

    private CompletionStage<Void> collect() {
        return sources.peers()
                .collectFromAll(new CollectTraceNotesRequest(topic.id(), partitions, true, false))
                .thenAccept(collected -> answers = collected);
    }

    private CompletionStage<?> readQueues() {
        List<String> groups = answers.values().stream()
                .flatMap(answer -> answer.shareGroups().stream())
                .distinct()
                .toList();
        return Stages.all(groups.stream()
                        .map(group -> sources.progress().readAll(StoredShareState.ownerOf(group)))
                        .toList())
                .thenAcceptAsync(
                        owned -> owned.forEach(keys -> keys.forEach((key, entries) -> {
                            if (key.topicId().equals(topic.id()) && folders.containsKey(key.partition())) {
                                queues.computeIfAbsent(key.partition(), partition -> new TreeMap<>())
                                        .put(key.owner().name(), StoredShareState.read(entries));
                            }
                        })),
                        context.scheduler().clientReaders())
                .exceptionally(failure -> {
                    caveats.add("Where the queues stand is not known. "
                            + ApiErrors.of(failure).message());
                    return null;
                });
    }

    private CompletionStage<Boolean> readStep(long sinceMillis) {
        return sources.peers()
                .read(new ReadTraceNotesRequest(topic.id(), partitions.get(0), sinceMillis, nextOffset))
                .thenComposeAsync(
                        answer -> answer.isPresent() ? completedFuture(take(answer.get())) : retry(),
                        context.scheduler().clientReaders());
    }

    private CompletionStage<Boolean> retry() {
        var paused = new CompletableFuture<Boolean>();
        boolean again = ++failures < MAX_FAILURES;
        context.scheduler().after(again ? PAUSE_MILLIS : 0, () -> paused.complete(again));
        return paused;
    }

    private boolean take(ReadTraceNotesResponse answer) {
        horizonMillis = nextOffset < 0 ? answer.horizonMs() : horizonMillis;
        nextOffset = answer.nextOffset();
        answer.coverage().forEach(this::addCoverage);
        for (Bytes bytes : answer.notes()) {
            Optional<NoteFormat.Value> value = NoteFormat.readNotes(bytes);
            if (value.isEmpty()) {
                throw new ApiException(
                        ErrorCode.UNSUPPORTED_VERSION,
                        "Broker " + context.brokerId()
                                + " cannot read a note, which a later release may have written. Upgrade it.");
            }
            if (valueIds.add(value.get().id())) {
                value.get().notes().forEach(this::add);
            }
        }
        return nextOffset >= 0;
    }

    private void add(TraceNote note) {
        NoteFolder folder = folders.get(note.partition());
        weight += folder == null ? 0 : folder.add(note);
        if (weight > MAX_WEIGHT) {
            throw new ApiException(
                    ErrorCode.MESSAGE_TOO_LARGE,
                    "The partitions have too many notes to weigh at once. Ask about a shorter time.");
        }
    }

    private void addCoverage(Bytes value) {
        for (CoverageNote note : NoteFormat.readCoverage(value)) {
            coverage.merge(
                    new CoverageNote(note.broker(), note.kind(), note.fromMillis(), 0),
                    note,
                    (one, other) -> one.toMillis() > other.toMillis() ? one : other);
        }
    }

    private Map<Integer, PartitionEvidence> result() {
        Set<Integer> current = new HashSet<>();
        answers.forEach((broker, answer) -> {
            addCoverage(answer.coverage());
            if (NoteFormat.readCoverage(answer.coverage()).stream().anyMatch(note -> note.broker() == broker)) {
                current.add(broker);
            }
        });
        ClusterSnapshot cluster = context.metadata().snapshot();
        int coordinated = answers.values().stream()
                .mapToInt(CollectTraceNotesResponse::offsetsPartitions)
                .sum();
        if (coordinated
                < cluster.topic(InternalTopics.OFFSETS)
                        .map(offsets -> offsets.partitions().size())
                        .orElse(0)) {
            caveats.add("Not every coordinator has answered, so some groups may be missing. Ask again.");
        }
        Map<Integer, PartitionEvidence> evidence = new TreeMap<>();
        folders.forEach((partition, folder) -> {
            Set<Integer> replicas =
                    Set.copyOf(requireNonNull(topic.partitions().get(partition)).replicas());
            List<NoteGap> gaps = failures >= MAX_FAILURES
                    ? List.of(new NoteGap(-1, NoteGap.EVER, NoteGap.STILL, false))
                    : NoteGap.allIn(
                            coverage.values(), replicas, cluster.brokers().keySet(), current);
            evidence.put(
                    partition,
                    new PartitionEvidence(
                            folder.notes,
                            folder.counts,
                            gaps,
                            horizonMillis,
                            positionsIn(partition),
                            queues.getOrDefault(partition, Map.of()),
                            caveats));
        });
        return evidence;
    }

    private List<GroupPositions.Committed> positionsIn(int partition) {
        return answers.values().stream()
                .flatMap(answer -> answer.positions().stream())
                .filter(position -> position.partitionIndex() == partition)
                .map(position -> new GroupPositions.Committed(
                        position.group(), partition, position.offset(), position.commitMs()))
                .toList();
    }
}
