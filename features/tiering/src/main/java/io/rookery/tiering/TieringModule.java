package io.rookery.tiering;

import static java.util.concurrent.CompletableFuture.completedFuture;

import io.rookery.api.BrokerContext;
import io.rookery.api.BrokerModule;
import io.rookery.api.config.TopicRule;
import io.rookery.api.metrics.MetricSink;
import io.rookery.api.progress.ProgressStore;
import io.rookery.api.route.Route;
import io.rookery.replication.ReplicaManager;
import io.rookery.runtime.LogThrottle;
import io.rookery.runtime.OffHeapShares;
import io.rookery.tiering.deletion.DeletedTopicSweeper;
import io.rookery.tiering.layout.ManifestPageCache;
import io.rookery.tiering.partition.RemoteQuotas;
import io.rookery.tiering.partition.TieredReplicas;
import io.rookery.tiering.partition.TieringContext;
import io.rookery.tiering.partition.TieringStatus;
import io.rookery.tiering.policy.StoreProbe;
import io.rookery.tiering.policy.TieringPolicy;
import io.rookery.tiering.policy.TieringRule;
import io.rookery.tiering.read.CachingSegmentReader;
import io.rookery.tiering.status.CountingStore;
import io.rookery.tiering.status.StoreCheck;
import io.rookery.tiering.status.TieringReport;
import io.rookery.tiering.store.ObjectStore;
import io.rookery.tiering.store.open.RemoteStorageSettings;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CompletionStage;
import java.util.concurrent.Executor;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Tiered storage. On a broker without a store, it only refuses to tier topics. */
public final class TieringModule implements BrokerModule {
    private static final Logger LOG = LoggerFactory.getLogger(TieringModule.class);

    private final BrokerContext context;
    private final ReplicaManager replicas;
    private final Supplier<ProgressStore> progress;
    private final Optional<ObjectStore> store;
    private volatile @Nullable TieringReport report;
    private volatile @Nullable TieredReplicas tiered;
    private volatile @Nullable DeletedTopicSweeper sweeper;

    public TieringModule(
            BrokerContext context,
            ReplicaManager replicas,
            Supplier<ProgressStore> progress,
            Optional<ObjectStore> store) {
        this.context = context;
        this.replicas = replicas;
        this.progress = progress;
        this.store = store;
    }

    /** Of the tiered replicas that this broker hosts. Any thread may ask. */
    public List<TieringStatus> statuses() {
        TieredReplicas current = tiered;
        return current == null ? List.of() : current.statuses();
    }

    @Override
    public List<Route> routes() {
        return List.of(
                new StoreProbe(context, store).route(),
                TieringReport.route(
                        () -> Optional.ofNullable(report), context.scheduler().workers()));
    }

    @Override
    public void reportMetrics(MetricSink sink) {
        Optional.ofNullable(report).ifPresent(current -> current.report(sink));
    }

    /** Not at the start, with which loading the S3 client would compete. */
    @Override
    public void onRegistered() {
        Optional.ofNullable(report).ifPresent(current -> current.check().start());
    }

    @Override
    public List<TopicRule> topicRules() {
        return List.of(new TieringRule(context, store));
    }

    @Override
    public CompletionStage<?> start() {
        store.ifPresentOrElse(this::start, this::warnOfTieredTopics);
        return completedFuture(null);
    }

    @Override
    public void close() {
        Optional.ofNullable(report).ifPresent(current -> current.check().close());
        Optional.ofNullable(tiered).ifPresent(TieredReplicas::close);
        Optional.ofNullable(sweeper).ifPresent(DeletedTopicSweeper::close);
    }

    private void start(ObjectStore uncounted) {
        var bucket = new CountingStore(uncounted);
        report = new TieringReport(bucket, new StoreCheck(context, bucket), this::statuses);
        long cacheBytes = Math.min(
                context.settings().get(RemoteStorageSettings.CACHE_BYTES),
                OffHeapShares.ofThisProcess().remoteCache());
        var segments = new CachingSegmentReader(bucket, cacheBytes, context.environment());
        Executor lane = context.scheduler().lane("tiering");
        var started = new TieredReplicas(new TieringContext(
                context,
                progress.get(),
                bucket,
                segments,
                new ManifestPageCache(bucket),
                new RemoteQuotas(context),
                replicas::isCleanupPaused,
                lane));
        tiered = started;
        replicas.useRemoteLogs(started::remoteLogOf);
        replicas.replicas().onPolicy(started::review);
        var deletions = new DeletedTopicSweeper(context, bucket, lane);
        sweeper = deletions;
        deletions.start();
    }

    private void warnOfTieredTopics() {
        var warnings = new LogThrottle(LOG::warn, context.environment().clock()::monotonicMillis);
        replicas.replicas().onPolicy(replica -> {
            if (TieringPolicy.of(replica).isEnabled()) {
                warnings.log(
                        "%s is tiered, but this broker has no remote storage. It keeps all of its local records, and cannot serve the others. Set remote.log.storage.system.enable and rookery.remote.url."
                                .formatted(replica.id()));
            }
        });
    }
}
