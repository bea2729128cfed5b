package io.rookery.console.status;

import static java.util.concurrent.CompletableFuture.completedFuture;

import com.fasterxml.jackson.databind.ObjectMapper;
import io.rookery.api.metadata.ClusterSnapshot;
import io.rookery.api.metadata.TopicState;
import io.rookery.api.metrics.BrokerTraffic;
import io.rookery.api.metrics.TopicTraffic.Flow;
import io.rookery.console.metrics.BrokerMetrics;
import io.rookery.console.survey.BrokerQueries;
import io.rookery.console.survey.CachedAnswer;
import io.rookery.console.survey.ClusterQueries;
import io.rookery.console.survey.GroupListing;
import io.rookery.console.survey.LogDirectorySurvey;
import io.rookery.console.survey.OffsetRanges;
import io.rookery.console.survey.RunningReassignment;
import io.rookery.network.http.HttpHandler.Page;
import io.rookery.protocol.MinimumIsr;
import io.rookery.runtime.Environment;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.ByteBuffer;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionStage;
import java.util.function.Supplier;

/** Surveys the whole cluster when a page asks. */
public final class StatusReporter {
    private static final long ZOOKEEPER_WAIT_MILLIS = 2500;

    private final BrokerMetrics metrics;
    private final BrokerQueries queries;
    private final MinimumIsrReader topics;
    private final Environment environment;
    private final Supplier<CompletionStage<Map<Integer, String>>> pages;
    private final DepartedBrokers departed;
    private final CachedAnswer<Page> page;
    private final ObjectMapper json = new ObjectMapper();

    /** The supplier tells where the other brokers serve their pages. */
    public StatusReporter(
            BrokerMetrics metrics,
            BrokerQueries queries,
            MinimumIsrReader topics,
            Supplier<CompletionStage<Map<Integer, String>>> pages) {
        this.metrics = metrics;
        this.queries = queries;
        this.topics = topics;
        this.pages = pages;
        environment = metrics.context().environment();
        departed = new DepartedBrokers(metrics.metadata(), environment.clock());
        page = new CachedAnswer<>(environment.clock(), queries.lane(), this::surveyAsBroker);
    }

    /** With the broker's own rights, and made at most once a second however many pages ask. */
    public CompletionStage<Page> report() {
        return page.get();
    }

    /** Call it on the lane of the scope's queries. */
    public CompletionStage<StatusReport> survey(SurveyScope scope) {
        ClusterSnapshot cluster = scope.cluster();
        ClusterQueries asker = scope.queries();
        StatusReport.Source source = source(scope.describesCluster());
        var listing = GroupListing.of(cluster.brokers().keySet(), asker, scope.withheldGroups());
        var ranges = OffsetRanges.of(cluster.partitionIds(), asker);
        CompletionStage<Optional<List<RunningReassignment>>> moves =
                scope.describesCluster() ? RunningReassignment.running(asker) : completedFuture(Optional.empty());
        var directories = LogDirectorySurvey.of(
                scope.describesCluster() ? cluster.brokers().keySet() : List.of(), asker);
        var minimums = minimumIsrs(cluster).thenApply(all -> {
            Map<String, MinimumIsr> shown = new HashMap<>(all);
            shown.keySet().removeIf(scope.describesSettings().negate());
            return shown;
        });
        return listing.thenCompose(groups ->
                        ranges.thenCompose(ends -> directories.thenCompose(disks -> moves.thenCombine(
                                minimums,
                                (moving, least) -> new StatusFacts(scope, groups, ends, moving, disks, least)))))
                .thenCombineAsync(
                        pages.get(),
                        (facts, links) -> facts.report(source, queries.listener(), departed.goneFor(), links),
                        asker.lane());
    }

    private CompletionStage<Page> surveyAsBroker() {
        return survey(new SurveyScope(queries, metrics.metadata().snapshot(), true, topic -> true, new HashSet<>()))
                .thenApply(this::write);
    }

    private StatusReport.Source source(boolean inFull) {
        BrokerTraffic traffic = metrics.counters().traffic();
        return new StatusReport.Source(
                metrics.clusterId(),
                metrics.brokerId(),
                environment.clock().monotonicMillis(),
                metrics.registry().isConnected(),
                inFull ? metrics.zooKeeperTrouble().get().orElse(null) : null,
                metrics.controller().status().holder().isPresent(),
                inFull ? metrics.controller().status().recentFault().orElse(null) : null,
                inFull ? traffic.total(Flow.BYTES_IN) : 0,
                inFull ? traffic.total(Flow.BYTES_OUT) : 0);
    }

    // ZooKeeper is read only for a topic that has lost a replica and has none here, and is not waited for long.
    private CompletionStage<Map<String, MinimumIsr>> minimumIsrs(ClusterSnapshot cluster) {
        Map<String, MinimumIsr> here = new HashMap<>();
        metrics.replicas()
                .all()
                .forEach(replica ->
                        here.put(replica.id().topic(), replica.policy().minInSyncReplicas()));
        List<String> elsewhere = cluster.topics().values().stream()
                .filter(topic -> !here.containsKey(topic.name()))
                .filter(topic -> topic.partitions().values().stream()
                        .anyMatch(state -> state.isr().size() < state.replicas().size()))
                .map(TopicState::name)
                .toList();
        if (elsewhere.isEmpty() || !metrics.registry().isConnected()) {
            return completedFuture(here);
        }
        var known = new CompletableFuture<Map<String, MinimumIsr>>();
        environment.scheduler().after(ZOOKEEPER_WAIT_MILLIS, () -> known.complete(here));
        topics.read(elsewhere).thenAccept(stored -> {
            Map<String, MinimumIsr> all = new HashMap<>(here);
            all.putAll(stored);
            known.complete(all);
        });
        return known;
    }

    private Page write(StatusReport report) {
        try {
            return new Page(200, "application/json", ByteBuffer.wrap(json.writeValueAsBytes(report)));
        } catch (IOException failure) {
            throw new UncheckedIOException(failure);
        }
    }
}
