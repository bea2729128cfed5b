package io.rookery.coordinator.progress;

import io.rookery.api.BrokerContext;
import io.rookery.api.BrokerModule;
import io.rookery.api.config.TopicRule;
import io.rookery.api.coordinator.CoordinatorHost;
import io.rookery.api.coordinator.CoordinatorTopic;
import io.rookery.api.metadata.InternalTopics;
import io.rookery.api.metrics.MetricSink;
import io.rookery.api.progress.ProgressStore;
import io.rookery.api.route.Caller;
import io.rookery.api.route.Route;
import io.rookery.protocol.acl.AclOperation;
import io.rookery.protocol.message.AccessProgressRequest;
import io.rookery.protocol.message.AccessProgressRequest.Call;
import io.rookery.protocol.message.AccessProgressResponse;
import io.rookery.protocol.message.AccessProgressResponse.Answer;
import io.rookery.protocol.message.Api;
import io.rookery.settings.BrokerSettings;
import io.rookery.settings.GroupSettings;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletionStage;
import java.util.concurrent.TimeUnit;

/** Gives features their {@link ProgressStore}, and serves the partitions of its topic that this broker leads. */
public final class ProgressModule implements BrokerModule {
    private static final int WRITE_TIMEOUT_MILLIS = 15_000;
    // Small, as a load reads the segment that compaction spares. Yet it takes a batch that replaces the largest key.
    private static final int SEGMENT_BYTES = 2 * ProgressStore.MAX_KEY_BYTES;

    private final ProgressCoordinator coordinator;
    private final ProgressSender sender;
    private final ProgressClient client;

    public ProgressModule(BrokerContext context) {
        BrokerSettings settings = context.settings();
        CoordinatorHost host = context.coordinatorHost();
        var topic = new CoordinatorTopic(plan(settings), settings, context.metadata(), host);
        var deleted = new DeletedTopicIds();
        coordinator = new ProgressCoordinator(
                host.logsOf(topic.name(), WRITE_TIMEOUT_MILLIS),
                settings.get(ProgressSettings.MAX_BYTES),
                deleted::contains,
                context.environment());
        sender = new ProgressSender(context, topic, this::serve);
        client = new ProgressClient(context.brokerId(), sender, context.environment());
        host.follow(topic.name(), coordinator.roles());
        context.metadata().onTopicChanges(changes -> {
            deleted.onUpdate(changes);
            coordinator.countPartitions(changes.after()
                    .topic(topic.name())
                    .map(known -> known.partitions().lastKey() + 1)
                    .orElse(0));
            sender.onMetadataChanged();
        });
        context.metadata().onTopicsDeleted(names -> {
            if (deleted.onDeleted(names)) {
                coordinator.dropDeletedTopics();
            }
        });
    }

    public ProgressStore store() {
        return client;
    }

    @Override
    public List<Route> routes() {
        return List.of(Route.of(Api.ACCESS_PROGRESS, AccessProgressRequest.class)
                .needsOnCluster(
                        AclOperation.CLUSTER_ACTION,
                        (request, error) -> new AccessProgressResponse(error.code(), List.of(), List.of()))
                .notAudited()
                .handledBy(this::handle));
    }

    @Override
    public List<TopicRule> topicRules() {
        return List.of(new ProgressTopicRule(SEGMENT_BYTES));
    }

    @Override
    public void reportMetrics(MetricSink sink) {
        sink.gauge(
                "rookery_progress_bytes",
                "The heap for the partitions of __rookery_progress that this broker leads.",
                coordinator.heapBytes());
        sink.gauge(
                "rookery_progress_longest_wait_seconds",
                "How long this broker's oldest unanswered call to __rookery_progress has waited; 0 if there is none.",
                sender.longestWaitMillis() / 1000.0);
    }

    @Override
    public void close() {
        sender.close();
        coordinator.close();
    }

    private CompletionStage<AccessProgressResponse> handle(Caller caller, AccessProgressRequest request) {
        return caller.connection()
                .state(ProgressMessages.Answering.class, () -> new ProgressMessages.Answering(caller.loop()))
                .respondTo(
                        request.firstNumber(),
                        request.calls().stream().map(this::serve).toList());
    }

    private CompletionStage<Answer> serve(Call call) {
        return ProgressOperation.CONFIRM_LEASE.isAskedBy(call)
                ? client.confirmLease(ProgressOperation.keyOf(call))
                : coordinator.serve(call);
    }

    /** The store depends on each of these settings, so no default of the cluster may stand in for one. */
    private static CoordinatorTopic.Plan plan(BrokerSettings settings) {
        return new CoordinatorTopic.Plan(
                InternalTopics.PROGRESS,
                "The features that store their progress",
                settings.get(ProgressSettings.PARTITIONS),
                GroupSettings.OFFSETS_REPLICATION_FACTOR,
                replicas -> Map.of(
                        "cleanup.policy", "compact",
                        "compression.type", "producer",
                        "unclean.leader.election.enable", "false",
                        "segment.bytes", String.valueOf(SEGMENT_BYTES),
                        "max.message.bytes", String.valueOf(SEGMENT_BYTES),
                        "min.cleanable.dirty.ratio", "0.5",
                        "min.compaction.lag.ms", "0",
                        "delete.retention.ms", String.valueOf(TimeUnit.DAYS.toMillis(7))));
    }
}
