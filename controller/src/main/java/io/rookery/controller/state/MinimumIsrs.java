package io.rookery.controller.state;

import io.rookery.protocol.MinimumIsr;
import io.rookery.registry.cluster.LiveBroker;
import io.rookery.registry.configs.ConfigEntity;
import io.rookery.runtime.ThreadOwner;
import java.util.HashMap;
import java.util.Map;
import java.util.Optional;

/** The stored values of {@code min.insync.replicas}, kept at hand so that no failover has to read them. */
public final class MinimumIsrs {
    public static final String SETTING = "min.insync.replicas";

    private final Map<ConfigEntity, Optional<Integer>> stored = new HashMap<>();
    private final ThreadOwner owner;

    MinimumIsrs(ThreadOwner owner) {
        this.owner = owner;
    }

    public boolean knows(ConfigEntity entity) {
        return stored.containsKey(entity);
    }

    public void learn(ConfigEntity entity, Optional<String> value) {
        owner.checkOwner();
        stored.put(
                entity,
                value.map(String::strip)
                        .filter(text -> text.matches("[1-9]\\d{0,8}"))
                        .map(Integer::valueOf));
    }

    public void forget(ConfigEntity entity) {
        owner.checkOwner();
        stored.remove(entity);
    }

    public void forgetAll() {
        owner.checkOwner();
        stored.clear();
    }

    /** A Kafka broker cannot be held to a minimum, so nobody outside the ISR stays eligible under it. */
    MinimumIsr of(String topic, LiveBroker leader) {
        return leader.info()
                .rookery()
                .map(info -> info.durability().minInSyncReplicas())
                .map(ownSetting -> storedFor(ConfigEntity.topic(topic))
                        .or(() -> storedFor(ConfigEntity.broker(leader.id())))
                        .or(() -> storedFor(ConfigEntity.CLUSTER_DEFAULT))
                        .map(MinimumIsr::of)
                        .orElse(ownSetting))
                .orElse(MinimumIsr.of(1));
    }

    private Optional<Integer> storedFor(ConfigEntity entity) {
        return stored.getOrDefault(entity, Optional.empty());
    }
}
