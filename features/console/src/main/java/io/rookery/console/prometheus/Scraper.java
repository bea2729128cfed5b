package io.rookery.console.prometheus;

import io.prometheus.metrics.expositionformats.PrometheusTextFormatWriter;
import io.prometheus.metrics.instrumentation.jvm.JvmBufferPoolMetrics;
import io.prometheus.metrics.instrumentation.jvm.JvmGarbageCollectorMetrics;
import io.prometheus.metrics.instrumentation.jvm.JvmMemoryMetrics;
import io.prometheus.metrics.instrumentation.jvm.JvmThreadsMetrics;
import io.prometheus.metrics.instrumentation.jvm.ProcessMetrics;
import io.prometheus.metrics.model.registry.PrometheusRegistry;
import io.prometheus.metrics.model.snapshots.Labels;
import io.rookery.console.metrics.BrokerMetrics;
import io.rookery.console.survey.BrokerQueries;
import io.rookery.console.survey.CachedAnswer;
import io.rookery.console.survey.GroupListing;
import io.rookery.console.survey.GroupOffsets;
import io.rookery.console.survey.OffsetRange;
import io.rookery.console.survey.OffsetRanges;
import io.rookery.network.http.HttpHandler.Page;
import io.rookery.protocol.TopicPartition;
import io.rookery.runtime.Clock;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.ByteBuffer;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.CompletionStage;

/** Answers a scrape. A broker reports the lag of the groups that it coordinates, so a cluster has each series once. */
public final class Scraper {
    private record Lag(Map<Labels, Long> series, Map<Labels, Long> missed, boolean isComplete) {}

    private final BrokerMetrics metrics;
    private final BrokerQueries queries;
    private final CachedAnswer<Lag> lag;
    private final PrometheusRegistry jvm = new PrometheusRegistry();

    public Scraper(BrokerMetrics metrics, BrokerQueries queries, Clock clock) {
        this.metrics = metrics;
        this.queries = queries;
        lag = new CachedAnswer<>(clock, queries.lane(), this::surveyLag);
        // Not the library's whole set: that has listeners and static state, which would outlive the broker.
        queries.lane().execute(() -> {
            JvmMemoryMetrics.builder().register(jvm);
            JvmBufferPoolMetrics.builder().register(jvm);
            JvmGarbageCollectorMetrics.builder().register(jvm);
            JvmThreadsMetrics.builder().register(jvm);
            ProcessMetrics.builder().register(jvm);
        });
    }

    public CompletionStage<Page> scrape() {
        return lag.get().thenApplyAsync(this::write, queries.lane());
    }

    private CompletionStage<Lag> surveyLag() {
        return GroupListing.of(List.of(metrics.brokerId()), queries)
                .thenCompose(listing ->
                        OffsetRanges.of(listing.partitions(), queries).thenApply(ranges -> lagOf(listing, ranges)));
    }

    private static Lag lagOf(GroupListing listing, Map<TopicPartition, OffsetRange> ranges) {
        Map<Labels, Long> series = new HashMap<>();
        Map<Labels, Long> missed = new HashMap<>();
        boolean isComplete = listing.silent().isEmpty();
        for (GroupOffsets group : listing.groups()) {
            Map<TopicPartition, Optional<Long>> lags = group.lags(ranges);
            lags.forEach((id, lag) -> lag.ifPresent(records -> series.put(labels(group, id), records)));
            isComplete &= !lags.containsValue(Optional.empty());
            group.committed().forEach((id, offset) -> {
                OffsetRange range = ranges.get(id);
                if (range != null && range.missedSince(offset) > 0) {
                    missed.put(labels(group, id), range.missedSince(offset));
                }
            });
        }
        return new Lag(series, missed, isComplete);
    }

    private static Labels labels(GroupOffsets group, TopicPartition id) {
        return Labels.of("group", group.id(), "topic", id.topic(), "partition", String.valueOf(id.partition()));
    }

    private Page write(Lag known) {
        var families = new MetricFamilies(jvm.scrape());
        families.gauges(
                "rookery_broker_identity",
                "Always 1; the labels say which broker this is.",
                Map.of(
                        Labels.of("cluster_id", metrics.clusterId(), "broker_id", String.valueOf(metrics.brokerId())),
                        1));
        new BrokerFamilies(metrics, families).addAll();
        families.gauges(
                "rookery_group_lag_records",
                "Offsets between a group's commit, or the log's start, and the high watermark; of a share group, its unfinished records.",
                known.series());
        families.gauges(
                "rookery_group_missed_records",
                "Offsets between a group's commit and the log's start, which were deleted unread; absent if none.",
                known.missed());
        families.gauge(
                "rookery_group_lag_complete",
                "0 if some lag is missing because a broker did not answer.",
                known.isComplete() ? 1 : 0);
        var text = new ByteArrayOutputStream();
        try {
            PrometheusTextFormatWriter.create().write(text, families.all());
        } catch (IOException failure) {
            throw new UncheckedIOException(failure);
        }
        return new Page(200, PrometheusTextFormatWriter.CONTENT_TYPE, ByteBuffer.wrap(text.toByteArray()));
    }
}
