package io.rookery.tracing;

import static java.util.concurrent.CompletableFuture.completedFuture;

import io.rookery.api.BrokerContext;
import io.rookery.api.BrokerModule;
import io.rookery.api.config.ConfigEdit;
import io.rookery.api.config.TopicChange;
import io.rookery.api.config.TopicRule;
import io.rookery.api.coordinator.CoordinatorTopic;
import io.rookery.api.metadata.InternalTopics;
import io.rookery.api.metrics.MetricSink;
import io.rookery.api.progress.ProgressStore;
import io.rookery.api.route.Caller;
import io.rookery.api.route.Route;
import io.rookery.api.trace.GroupPositions;
import io.rookery.api.write.TopicWriter;
import io.rookery.protocol.TopicPartition;
import io.rookery.protocol.Uuid;
import io.rookery.replication.ReplicaManager;
import io.rookery.replication.replica.Replica;
import io.rookery.replication.replica.Replicas;
import io.rookery.settings.BrokerSettings;
import io.rookery.settings.GroupSettings;
import io.rookery.tracing.audit.MissedRecords;
import io.rookery.tracing.count.LogWalker;
import io.rookery.tracing.count.RecordCounter;
import io.rookery.tracing.evidence.EvidenceReader;
import io.rookery.tracing.evidence.NotePeers;
import io.rookery.tracing.evidence.NoteServer;
import io.rookery.tracing.gather.NoteCollector;
import io.rookery.tracing.note.RangeNote;
import io.rookery.tracing.query.PacedJobs;
import io.rookery.tracing.query.QueryContext;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.CompletionStage;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/** The trace and the audit. Until records move, it is its routes and a watcher on each replica. */
public final class TracingModule implements BrokerModule {
    private static final long LAST_WRITE_MILLIS = 1000;

    /** What answers questions. It is made at the first. */
    record Queries(QueryContext context, NoteServer server, MissedRecords missed) {}

    private final BrokerContext context;
    private final Replicas replicas;
    private final ProgressStore progress;
    private final GroupPositions positions;
    private final LogWalker walker;
    private final NoteCollector collector;
    private final RecordCounter counter;
    private final int intervalMillis;
    private volatile @Nullable Queries queries;

    public TracingModule(
            BrokerContext context,
            ReplicaManager manager,
            TopicWriter writer,
            ProgressStore progress,
            GroupPositions positions) {
        this.context = context;
        this.progress = progress;
        this.positions = positions;
        replicas = manager.replicas();
        BrokerSettings settings = context.settings();
        intervalMillis = settings.get(TracingSettings.INTERVAL_MS);
        walker = new LogWalker(manager.reader(), context.scheduler().clientReaders());
        var topic = new CoordinatorTopic(plan(settings), settings, context.metadata(), context.coordinatorHost());
        collector = new NoteCollector(
                context,
                topic,
                writer,
                () -> queries().context().sources().peers().allTrace(),
                intervalMillis,
                new IntervalListener());
        counter = new RecordCounter(
                collector,
                progress,
                walker,
                replica -> queries()
                        .missed()
                        .suspect(replica.log().topicId(), replica.id().partition(), true));
        collector.setEnabled(settings.get(TracingSettings.ENABLED));
        context.settingsInForce().onChange(current -> collector.setEnabled(current.get(TracingSettings.ENABLED)));
        context.observers().provide(collector::newObserver);
        replicas.onAdded(counter::watch);
    }

    @Override
    public List<Route> routes() {
        return new TracingRoutes(this::queries, collector).all();
    }

    @Override
    public List<TopicRule> topicRules() {
        return List.of(new CountBeforeDeletion());
    }

    @Override
    public void reportMetrics(MetricSink sink) {
        Queries known = queries;
        sink.labelledGauges(
                "rookery_missed_records",
                "Records that a group skipped, or that were removed before it read them, in the last hour.",
                known == null ? Map.of() : known.missed().lastHour());
        sink.counter(
                "rookery_trace_dropped_notes", "Notes that were dropped for lack of room.", collector.droppedNotes());
        sink.gauge(
                "rookery_trace_waiting_bytes",
                "Notes that wait to be written to __rookery_trace.",
                collector.waitingBytes());
    }

    @Override
    public CompletionStage<?> beforeLeaving() {
        return collector.finish(LAST_WRITE_MILLIS);
    }

    @Override
    public void close() {
        collector.close();
    }

    private synchronized Queries queries() {
        Queries known = queries;
        if (known == null) {
            var server = new NoteServer(context, replicas, walker, collector, positions);
            var sources = new EvidenceReader.Sources(context, new NotePeers(context, server), progress);
            var query =
                    new QueryContext(context, replicas, walker, counter, sources, new PacedJobs(context.environment()));
            known = new Queries(query, server, new MissedRecords(query, collector, intervalMillis));
            queries = known;
        }
        return known;
    }

    /** No default of the cluster may stand in for these. The leader's times keep the time index true. */
    private static CoordinatorTopic.Plan plan(BrokerSettings settings) {
        return new CoordinatorTopic.Plan(
                InternalTopics.TRACE,
                "The trace and the audit",
                settings.get(TracingSettings.PARTITIONS),
                GroupSettings.OFFSETS_REPLICATION_FACTOR,
                replicas -> Map.of(
                        "cleanup.policy", "delete",
                        "compression.type", "producer",
                        "message.timestamp.type", "LogAppendTime",
                        "unclean.leader.election.enable", "false",
                        "max.message.bytes", String.valueOf(2 << 20),
                        "segment.bytes", String.valueOf(32 << 20),
                        "segment.ms", String.valueOf(TimeUnit.DAYS.toMillis(1)),
                        "retention.bytes", String.valueOf(512 << 20),
                        "retention.ms", String.valueOf(TimeUnit.DAYS.toMillis(7))));
    }

    private final class IntervalListener implements NoteCollector.Listener {
        @Override
        public void onIntervalEnd() {
            counter.countDue();
        }

        @Override
        public void onDrained(Uuid topicId, RangeNote note) {
            if (MissedRecords.isSuspicious(note)) {
                queries().missed().suspect(topicId, note.partition(), false);
            }
        }
    }

    /** A request can delete records sooner than an interval ends, and those of transactions must be read to be counted. */
    private final class CountBeforeDeletion implements TopicRule {
        @Override
        public boolean concerns(Map<String, String> overrides) {
            return false;
        }

        @Override
        public CompletionStage<List<ConfigEdit>> checkSettings(TopicChange change) {
            return completedFuture(List.of());
        }

        @Override
        public CompletionStage<?> checkDeleteRecords(Caller caller, TopicPartition partition, long offset) {
            Optional<Replica> replica = replicas.find(partition)
                    .filter(found -> collector.isEnabled() && found.isLeader())
                    .filter(found -> found.log().plainOffset() > found.log().startOffset()
                            || found.policy().expiry().isPresent());
            return replica.isEmpty() ? completedFuture(null) : counter.countNow(replica.get());
        }
    }
}
