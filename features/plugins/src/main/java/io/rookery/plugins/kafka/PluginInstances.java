package io.rookery.plugins.kafka;

import io.rookery.api.BrokerContext;
import io.rookery.plugins.host.PluginHost;
import io.rookery.settings.NamedPlugin;
import io.rookery.settings.PluginConfig;
import java.util.HashMap;
import java.util.Map;
import org.apache.kafka.common.Configurable;
import org.apache.kafka.common.metrics.Metrics;
import org.apache.kafka.common.metrics.Monitorable;
import org.apache.kafka.common.metrics.internals.PluginMetricsImpl;

/** Sets up the plug-ins that a broker has one of, as Kafka does, and has the registry of metrics that they share. */
public final class PluginInstances {
    private final PluginHost host;
    private final BrokerContext context;
    private final Metrics metrics = new Metrics();

    public PluginInstances(PluginHost host, BrokerContext context) {
        this.host = host;
        this.context = context;
    }

    PluginHost host() {
        return host;
    }

    BrokerContext context() {
        return context;
    }

    Metrics metrics() {
        return metrics;
    }

    /** It blocks, and throws a {@link StartupException}. */
    <T extends Configurable> T configure(NamedPlugin plugin, Class<T> type, PluginHost.Setup<T> rest) {
        return host.create(plugin, type, instance -> {
            instance.configure(originals());
            offerMetrics(plugin, instance);
            rest.apply(instance);
        });
    }

    /** Texts, with the id that the broker has, also if it was generated. */
    private Map<String, Object> originals() {
        Map<String, Object> originals = new HashMap<>(PluginConfig.originals(context.settings()));
        originals.put("broker.id", String.valueOf(context.brokerId()));
        originals.put("node.id", String.valueOf(context.brokerId()));
        return originals;
    }

    private void offerMetrics(NamedPlugin plugin, Object instance) {
        // A test may bring a kafka-clients from before this interface.
        boolean isKnown = Configurable.class.getResource("metrics/Monitorable.class") != null;
        if (isKnown && instance instanceof Monitorable monitorable) {
            var own = new PluginMetricsImpl(
                    metrics,
                    Map.of("config", plugin.key(), "class", instance.getClass().getSimpleName()));
            host.closeLater(own);
            monitorable.withPluginMetrics(own);
        }
    }
}
