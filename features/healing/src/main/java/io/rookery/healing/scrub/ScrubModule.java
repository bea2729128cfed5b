package io.rookery.healing.scrub;

import io.rookery.api.BrokerContext;
import io.rookery.api.BrokerModule;
import io.rookery.api.metrics.MetricSink;
import io.rookery.api.route.Route;
import io.rookery.log.manager.LogManager;
import io.rookery.protocol.message.DescribeDamageResponse;
import io.rookery.replication.ReplicaManager;
import java.util.List;
import java.util.stream.Stream;

/** Looks for damaged records, and mends them from the other replicas. */
public final class ScrubModule implements BrokerModule {
    private final BrokerContext context;
    private final LogManager logs;
    private final RepairCounts counts = new RepairCounts();
    private final Scrubber scrubber;
    private final RepairQueue repairs;

    public ScrubModule(BrokerContext context, LogManager logs, ReplicaManager replicas) {
        this.context = context;
        this.logs = logs;
        scrubber = new Scrubber(
                logs,
                context.settings().get(ScrubSettings.INTERVAL_MS),
                context.settings().get(ScrubSettings.MAX_BYTES_PER_SECOND),
                context.environment());
        repairs = new RepairQueue(context, logs, replicas, counts);
    }

    @Override
    public List<Route> routes() {
        return Stream.concat(
                        new ScrubRoutes(
                                        logs,
                                        scrubber,
                                        repairs,
                                        context.scheduler().workers())
                                .routes().stream(),
                        Stream.of(
                                new FetchIntactHandler(logs, context.scheduler().brokerReaders()).route()))
                .toList();
    }

    @Override
    public void reportMetrics(MetricSink sink) {
        List<DescribeDamageResponse.Range> damage = repairs.describe();
        sink.gauge("rookery_damaged_ranges", "Ranges of offsets that are damaged on this broker now.", damage.size());
        sink.gauge(
                "rookery_damaged_ranges_without_copy",
                "Those of which no other replica has a good copy.",
                damage.stream()
                        .filter(range -> range.state().equals(RepairState.NO_GOOD_COPY.label()))
                        .count());
        sink.counter(
                "rookery_damage_found",
                "Damaged ranges that this broker has found.",
                logs.damageNotices().rangesFound());
        sink.counter("rookery_damage_skipped", "Damaged ranges that an operator has given up.", counts.rangesSkipped());
        sink.counter(
                "rookery_mended_segments",
                "Segments written again to mend their records or indexes.",
                counts.segmentsMended());
        sink.counter("rookery_scrub_read_bytes", "Bytes of logs that scrubs have checked.", scrubber.checkedBytes());
        sink.counter("rookery_scrub_passes", "Passes that the periodic scrub has completed.", scrubber.passes());
    }

    @Override
    public void close() {
        scrubber.close();
        repairs.close();
    }
}
