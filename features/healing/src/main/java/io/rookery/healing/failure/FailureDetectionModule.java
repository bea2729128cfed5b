package io.rookery.healing.failure;

import io.rookery.api.BrokerContext;
import io.rookery.api.BrokerModule;
import io.rookery.api.metrics.MetricSink;
import io.rookery.registry.cluster.LeaseConfig;
import io.rookery.settings.BrokerSettings;
import java.util.Optional;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Consumer;
import java.util.random.RandomGenerator;

/** Finds dead brokers before ZooKeeper does, and evicts them. */
public final class FailureDetectionModule implements BrokerModule {
    private final AtomicLong evictions = new AtomicLong();
    private final Optional<FailureDetector> detector;

    public FailureDetectionModule(BrokerContext context) {
        var waits = new FailoverWaits(context.metadata(), context.scheduler());
        context.metadata().useFailoverWaits(waits::waitFor);
        detector = config(context.brokerId(), context.settings())
                .map(config -> new FailureDetector(
                        config,
                        context.registry(),
                        context.environment(),
                        address -> context.otherBrokers().connect(address, "probe"),
                        waits,
                        () -> context.metadata().snapshot().partitionCount(),
                        evictions::incrementAndGet));
    }

    /** What the broker's registration needs so that others can evict it. Empty if they may not. */
    public static Optional<LeaseConfig> leasing(int brokerId, BrokerSettings settings, RandomGenerator random) {
        return config(brokerId, settings)
                .map(config -> LeaseConfig.builder()
                        .random(random)
                        .answerMillis(config.answerMillis())
                        .noticeMillis(config.noticeMillis())
                        .build());
    }

    /** The one listener hears when both neighbours have stopped answering, and when that ends. It must be brief. */
    public void onIsolation(Consumer<Boolean> listener) {
        detector.ifPresent(running -> running.onIsolation(listener));
    }

    @Override
    public void reportMetrics(MetricSink sink) {
        sink.counter("rookery_evictions", "Dead or silent brokers that this one has evicted.", evictions.get());
    }

    @Override
    public void onRegistered() {
        detector.ifPresent(FailureDetector::start);
    }

    @Override
    public void onLeaving() {
        detector.ifPresent(FailureDetector::close);
    }

    private static Optional<FailoverConfig> config(int brokerId, BrokerSettings settings) {
        return settings.get(FailoverSettings.ENABLED)
                ? Optional.of(new FailoverConfig(
                        brokerId,
                        settings.interBrokerListener(),
                        settings.get(FailoverSettings.SILENCE_MS),
                        settings.get(FailoverSettings.REFUSAL_MS),
                        settings.get(FailoverSettings.MAX_EVICTIONS_PER_MINUTE)))
                : Optional.empty();
    }
}
