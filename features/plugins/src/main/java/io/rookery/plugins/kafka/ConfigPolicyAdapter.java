package io.rookery.plugins.kafka;

import static java.util.Objects.requireNonNull;
import static java.util.concurrent.CompletableFuture.completedFuture;

import io.rookery.api.config.ConfigChange;
import io.rookery.api.config.ConfigEdit;
import io.rookery.api.plugin.ConfigPolicy;
import io.rookery.settings.NamedPlugin;
import java.util.HashMap;
import java.util.Map;
import java.util.concurrent.CompletionStage;
import org.apache.kafka.common.config.ConfigResource;
import org.apache.kafka.server.policy.AlterConfigPolicy;
import org.jspecify.annotations.Nullable;

/** Kafka's AlterConfigPolicy. */
public final class ConfigPolicyAdapter implements ConfigPolicy {
    private final NamedPlugin plugin;
    private final PluginInstances instances;
    private volatile @Nullable AlterConfigPolicy policy;

    public ConfigPolicyAdapter(NamedPlugin plugin, PluginInstances instances) {
        this.plugin = plugin;
        this.instances = instances;
    }

    public void start() {
        policy = instances.configure(plugin, AlterConfigPolicy.class, instances.host()::closeLater);
    }

    /** As on ZooKeeper in Kafka, the policy gets the request's own values, null for a deletion, and no log levels. */
    @Override
    public CompletionStage<?> check(byte type, String name, ConfigChange change) {
        var resource = new ConfigResource(ConfigResource.Type.forId(type), name);
        if (resource.type() == ConfigResource.Type.BROKER_LOGGER) {
            return completedFuture(null);
        }
        Map<String, @Nullable String> values = new HashMap<>();
        change.edits()
                .forEach(edit -> values.put(edit.name(), edit.kind() == ConfigEdit.Kind.DELETE ? null : edit.value()));
        return KafkaValues.validate(
                instances.host(),
                plugin,
                () -> requireNonNull(policy).validate(new AlterConfigPolicy.RequestMetadata(resource, values)));
    }
}
