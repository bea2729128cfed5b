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
import io.rookery.console.survey.GroupListing;
import io.rookery.console.survey.LogDirectorySurvey;
import io.rookery.console.survey.OffsetRanges;
import io.rookery.console.survey.RunningReassignment;
import io.rookery.network.http.HttpHandler.Page;
import io.rookery.protocol.MinimumIsr;
import io.rookery.protocol.TopicPartition;
import io.rookery.runtime.Environment;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.ByteBuffer;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionStage;

/** Surveys the whole cluster when the status page asks, and at most once a second however many pages do. */
public final class StatusReporter {
    private static final long ZOOKEEPER_WAIT_MILLIS = 2500;

    private final BrokerMetrics metrics;
    private final BrokerQueries queries;
    private final MinimumIsrReader topics;
    private final Environment environment;
    private final CachedAnswer<Page> page;
    private final ObjectMapper json = new ObjectMapper();

    public StatusReporter(
            BrokerMetrics metrics, BrokerQueries queries, MinimumIsrReader topics, Environment environment) {
        this.metrics = metrics;
        this.queries = queries;
        this.topics = topics;
        this.environment = environment;
        page = new CachedAnswer<>(environment.clock(), queries.lane(), this::survey);
    }

    public CompletionStage<Page> report() {
        return page.get();
    }

    private CompletionStage<Page> survey() {
        ClusterSnapshot cluster = metrics.metadata().snapshot();
        BrokerTraffic traffic = metrics.counters().traffic();
        var source = new StatusReport.Source(
                metrics.clusterId(),
                metrics.brokerId(),
                environment.clock().monotonicMillis(),
                metrics.registry().isConnected(),
                metrics.zooKeeperTrouble().get().orElse(null),
                metrics.controller().status().holder().isPresent(),
                metrics.controller().status().recentFault().orElse(null),
                traffic.total(Flow.BYTES_IN),
                traffic.total(Flow.BYTES_OUT));
        var listing = GroupListing.of(cluster.brokers().keySet(), queries);
        var ranges = OffsetRanges.of(partitions(cluster), queries);
        var moves = RunningReassignment.running(queries);
        var directories = LogDirectorySurvey.of(cluster.brokers().keySet(), queries);
        var minimums = minimumIsrs(cluster);
        return listing.thenCompose(groups ->
                        ranges.thenCompose(ends -> directories.thenCompose(disks -> moves.thenCombine(
                                minimums,
                                (moving, least) -> new StatusFacts(cluster, groups, ends, moving, disks, least)))))
                .thenApplyAsync(findings -> write(findings.report(source, queries.listener())), queries.lane());
    }

    private static List<TopicPartition> partitions(ClusterSnapshot cluster) {
        return cluster.topics().values().stream()
                .flatMap(topic ->
                        topic.partitions().keySet().stream().map(index -> new TopicPartition(topic.name(), index)))
                .toList();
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
