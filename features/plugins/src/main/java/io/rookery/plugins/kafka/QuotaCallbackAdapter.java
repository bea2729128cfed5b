package io.rookery.plugins.kafka;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import io.rookery.api.BrokerContext;
import io.rookery.api.metadata.ClusterSnapshot;
import io.rookery.api.metadata.InternalTopics;
import io.rookery.api.plugin.QuotaCallback;
import io.rookery.network.RequestContext;
import io.rookery.plugins.host.PluginHost;
import io.rookery.plugins.session.PluginIdentity;
import io.rookery.registry.configs.QuotaEntity;
import io.rookery.registry.configs.QuotaStore;
import io.rookery.settings.NamedPlugin;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.Function;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.apache.kafka.common.Cluster;
import org.apache.kafka.common.Node;
import org.apache.kafka.common.PartitionInfo;
import org.apache.kafka.common.security.auth.KafkaPrincipal;
import org.apache.kafka.server.quota.ClientQuotaCallback;
import org.apache.kafka.server.quota.ClientQuotaEntity;
import org.apache.kafka.server.quota.ClientQuotaEntity.ConfigEntityType;
import org.apache.kafka.server.quota.ClientQuotaType;
import org.jspecify.annotations.Nullable;

/** Kafka's ClientQuotaCallback. It hears of stored quotas and of the cluster on one thread, in order. */
public final class QuotaCallbackAdapter implements QuotaCallback {
    private static final Map<String, ClientQuotaType> TYPES = new TreeMap<>(Map.of(
            QuotaStore.PRODUCE_RATE, ClientQuotaType.PRODUCE,
            QuotaStore.FETCH_RATE, ClientQuotaType.FETCH,
            QuotaStore.REQUEST_PERCENTAGE, ClientQuotaType.REQUEST,
            QuotaStore.MUTATION_RATE, ClientQuotaType.CONTROLLER_MUTATION));

    private record Part(String name, ConfigEntityType entityType) implements ClientQuotaEntity.ConfigEntity {}

    private record Entity(List<ClientQuotaEntity.ConfigEntity> configEntities) implements ClientQuotaEntity {}

    private record Stored(ClientQuotaType type, Entity entity) {}

    private final NamedPlugin plugin;
    private final PluginInstances instances;
    private final PluginHost host;
    private final AtomicBoolean clusterChanged = new AtomicBoolean();
    private Map<Stored, Double> told = Map.of();
    private volatile @Nullable ClientQuotaCallback callback;

    public QuotaCallbackAdapter(NamedPlugin plugin, PluginInstances instances) {
        this.plugin = plugin;
        this.instances = instances;
        host = instances.host();
    }

    @SuppressWarnings("removal") // Callbacks for Kafka 3.9 depend on hearing of the cluster.
    public void start() {
        callback = instances.configure(plugin, ClientQuotaCallback.class, instance -> host.closeLater(instance::close));
        instances.context().metadata().onChange((before, after) -> {
            if (clusterChanged.compareAndSet(false, true)) {
                host.threads(PluginHost.Pool.QUOTAS).execute(() -> {
                    clusterChanged.set(false);
                    host.attempt(plugin, () -> requireNonNull(callback).updateClusterMetadata(cluster()));
                });
            }
        });
    }

    /** It blocks, and gives nothing if the callback fails. */
    public Optional<Map<String, Limit>> ask(RequestContext call) {
        return host.attempt(plugin, () -> {
            ClientQuotaCallback asked = requireNonNull(callback);
            KafkaPrincipal principal = KafkaValues.principalOf(call);
            Map<String, Limit> limits = new HashMap<>();
            TYPES.forEach((key, type) -> {
                // Every limit is asked for anyway, but callbacks bring theirs up to date in this call.
                asked.quotaResetRequired(type);
                Map<String, String> tags = asked.quotaMetricTags(
                        type, principal, requireNonNullElse(call.header().clientId(), ""));
                Double limit = asked.quotaLimit(type, tags);
                if (limit != null && limit < Long.MAX_VALUE) {
                    limits.put(key, new Limit(new TreeMap<>(tags).toString(), limit));
                }
            });
            return limits;
        });
    }

    @Override
    public Map<String, Limit> limitsOf(RequestContext call) {
        return call.principal().details() instanceof PluginIdentity identity ? identity.limits() : Map.of();
    }

    @Override
    public void follow(Map<QuotaEntity, Map<String, Double>> stored) {
        Map<Stored, Double> now = new LinkedHashMap<>();
        stored.forEach((entity, quotas) -> quotas.forEach((key, value) -> {
            if (TYPES.containsKey(key)) {
                now.put(new Stored(TYPES.get(key), entityOf(entity)), value);
            }
        }));
        host.threads(PluginHost.Pool.QUOTAS).execute(() -> {
            Stream.concat(told.keySet().stream(), now.keySet().stream())
                    .distinct()
                    .filter(quota -> !Objects.equals(told.get(quota), now.get(quota)))
                    .forEach(quota -> tell(quota, now.get(quota)));
            told = now;
        });
    }

    private void tell(Stored quota, @Nullable Double value) {
        host.attempt(plugin, () -> {
            if (value == null) {
                requireNonNull(callback).removeQuota(quota.type(), quota.entity());
            } else {
                requireNonNull(callback).updateQuota(quota.type(), quota.entity(), value);
            }
            return true;
        });
    }

    private static Entity entityOf(QuotaEntity entity) {
        return new Entity(Stream.concat(
                        partOf(entity.user(), ConfigEntityType.USER, ConfigEntityType.DEFAULT_USER),
                        partOf(entity.client(), ConfigEntityType.CLIENT_ID, ConfigEntityType.DEFAULT_CLIENT_ID))
                .toList());
    }

    private static Stream<ClientQuotaEntity.ConfigEntity> partOf(
            QuotaEntity.Name name, ConfigEntityType named, ConfigEntityType byDefault) {
        String text = name.text();
        return name.isGiven()
                ? Stream.of(text == null ? new Part(name.encoded(), byDefault) : new Part(text, named))
                : Stream.empty();
    }

    private Cluster cluster() {
        BrokerContext context = instances.context();
        ClusterSnapshot snapshot = context.metadata().snapshot();
        Map<Integer, Node> live = new TreeMap<>();
        snapshot.nodes(context.settings().interBrokerListener())
                .forEach(node -> live.put(node.id(), new Node(node.id(), node.host(), node.port(), node.rack())));
        Function<List<Integer>, Node[]> nodes = ids -> ids.stream()
                .map(id -> live.getOrDefault(id, new Node(id, "", -1)))
                .toArray(Node[]::new);
        List<PartitionInfo> partitions = new ArrayList<>();
        snapshot.topics()
                .forEach((name, topic) -> topic.partitions()
                        .forEach((index, partition) -> partitions.add(new PartitionInfo(
                                name,
                                index,
                                live.get(partition.term().leader()),
                                nodes.apply(partition.replicas()),
                                nodes.apply(partition.isr()),
                                nodes.apply(partition.offlineReplicas())))));
        Set<String> internal = snapshot.topics().keySet().stream()
                .filter(InternalTopics::contains)
                .collect(Collectors.toSet());
        return new Cluster(
                context.clusterId(), live.values(), partitions, Set.of(), internal, live.get(snapshot.controllerId()));
    }
}
