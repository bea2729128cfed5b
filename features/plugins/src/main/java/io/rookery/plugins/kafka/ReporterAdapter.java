package io.rookery.plugins.kafka;

import static java.util.Objects.requireNonNull;

import io.rookery.api.BrokerContext;
import io.rookery.api.metrics.MetricSink;
import io.rookery.plugins.host.PluginHost;
import io.rookery.runtime.StartupException;
import io.rookery.settings.NamedPlugin;
import io.rookery.settings.PluginConfig;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Consumer;
import org.apache.kafka.common.ClusterResource;
import org.apache.kafka.common.ClusterResourceListener;
import org.apache.kafka.common.MetricName;
import org.apache.kafka.common.metrics.KafkaMetricsContext;
import org.apache.kafka.common.metrics.Measurable;
import org.apache.kafka.common.metrics.MetricsReporter;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Kafka's MetricsReporter. The broker's metrics are read now and then, so a reporter's own reads cost it nothing. It lives on the metrics thread. */
public final class ReporterAdapter {
    private static final Logger LOG = LoggerFactory.getLogger(ReporterAdapter.class);
    private static final long REFRESH_MILLIS = 10_000;
    private static final String GROUP = "rookery";

    private final PluginInstances instances;
    private final PluginHost host;
    private final Consumer<MetricSink> source;
    private final Map<NamedPlugin, AutoCloseable> running = new HashMap<>();
    private final Map<MetricName, Double> values = new ConcurrentHashMap<>();

    public ReporterAdapter(PluginInstances instances, Consumer<MetricSink> source) {
        this.instances = instances;
        this.source = source;
        host = instances.host();
        refresh();
        host.closeLater(instances
                .context()
                .scheduler()
                .every(REFRESH_MILLIS, host.threads(PluginHost.Pool.METRICS), this::refresh)::cancel);
    }

    public void replaceWith(List<NamedPlugin> wanted) {
        for (NamedPlugin plugin : List.copyOf(running.keySet())) {
            if (!wanted.contains(plugin)) {
                host.closeNow(requireNonNull(running.remove(plugin)));
            }
        }
        wanted.stream().filter(plugin -> !running.containsKey(plugin)).forEach(this::start);
    }

    private void start(NamedPlugin plugin) {
        BrokerContext context = instances.context();
        Map<String, String> labels = new HashMap<>(
                Map.of("kafka.cluster.id", context.clusterId(), "kafka.broker.id", String.valueOf(context.brokerId())));
        String prefix = "metrics.context.";
        PluginConfig.originals(context.settings()).forEach((name, text) -> {
            if (name.startsWith(prefix)) {
                labels.put(name.substring(prefix.length()), text);
            }
        });
        try {
            MetricsReporter reporter = instances.configure(plugin, MetricsReporter.class, instance -> {
                instance.contextChange(new KafkaMetricsContext("kafka.server", labels));
                if (instance instanceof ClusterResourceListener listener) {
                    listener.onUpdate(new ClusterResource(context.clusterId()));
                }
                instances.metrics().addReporter(instance);
            });
            // The registry closes what it removes.
            AutoCloseable closer = () -> instances.metrics().removeReporter(reporter);
            running.put(plugin, closer);
            host.closeLater(closer);
            host.classes()
                    .caveats(plugin)
                    .forEach(caveat -> LOG.warn("About the metrics reporter {}: {}", plugin.className(), caveat));
        } catch (StartupException unusable) {
            LOG.warn("Going on without a metrics reporter. {}", unusable.getMessage());
        }
    }

    private void refresh() {
        var reading = new Reading();
        source.accept(reading);
        for (MetricName name : List.copyOf(values.keySet())) {
            if (!reading.values.containsKey(name)) {
                instances.metrics().removeMetric(name);
                values.remove(name);
            }
        }
        reading.values.forEach((name, value) -> {
            if (values.put(name, value) == null) {
                instances.metrics().addMetric(name, (Measurable)
                        (config, now) -> values.getOrDefault(name, Double.NaN));
            }
        });
    }

    private static final class Reading implements MetricSink {
        final Map<MetricName, Double> values = new LinkedHashMap<>();

        @Override
        public void gauge(String name, String help, Number value) {
            labelledGauges(name, help, Map.of(Map.of(), value));
        }

        @Override
        public void counter(String name, String help, long value) {
            gauge(name + "_total", help, value);
        }

        @Override
        public void labelledGauges(String name, String help, Map<Map<String, String>, ? extends Number> series) {
            series.forEach(
                    (labels, value) -> values.put(new MetricName(name, GROUP, help, labels), value.doubleValue()));
        }

        @Override
        public void labelledCounters(String name, String help, Map<Map<String, String>, Long> series) {
            labelledGauges(name + "_total", help, series);
        }
    }
}
