package io.rookery.plugins.kafka;

import static java.util.Objects.requireNonNull;

import io.rookery.api.plugin.CreationPolicy;
import io.rookery.settings.NamedPlugin;
import java.util.concurrent.CompletionStage;
import org.apache.kafka.server.policy.CreateTopicPolicy;
import org.jspecify.annotations.Nullable;

/** Kafka's CreateTopicPolicy. */
public final class CreationPolicyAdapter implements CreationPolicy {
    private final NamedPlugin plugin;
    private final PluginInstances instances;
    private volatile @Nullable CreateTopicPolicy policy;

    public CreationPolicyAdapter(NamedPlugin plugin, PluginInstances instances) {
        this.plugin = plugin;
        this.instances = instances;
    }

    public void start() {
        policy = instances.configure(plugin, CreateTopicPolicy.class, instances.host()::closeLater);
    }

    @Override
    public CompletionStage<?> check(ProposedTopic topic) {
        var request = topic.assignments().isEmpty()
                ? new CreateTopicPolicy.RequestMetadata(
                        topic.name(), topic.partitions(), (short) topic.replicationFactor(), null, topic.overrides())
                : new CreateTopicPolicy.RequestMetadata(
                        topic.name(), null, null, topic.assignments(), topic.overrides());
        return KafkaValues.validate(
                instances.host(), plugin, () -> requireNonNull(policy).validate(request));
    }
}
