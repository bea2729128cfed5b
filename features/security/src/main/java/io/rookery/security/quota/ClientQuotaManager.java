package io.rookery.security.quota;

import static java.util.Objects.requireNonNullElse;

import io.rookery.api.BrokerContext;
import io.rookery.api.plugin.QuotaCallback;
import io.rookery.api.route.Route;
import io.rookery.network.Session;
import io.rookery.network.Transport;
import io.rookery.registry.ZnodeCache;
import io.rookery.registry.configs.QuotaEntity;
import io.rookery.registry.configs.QuotaStore;
import io.rookery.runtime.Environment;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.CompletionStage;
import org.jspecify.annotations.Nullable;

/** A broker's copy of the stored quotas, and what has been used of them. */
public final class ClientQuotaManager {
    private static final long SWEEP_MILLIS = 60_000;

    private final QuotaStore store;
    private final Environment environment;
    private final Transport transport;
    private final Optional<QuotaCallback> callback;
    private final QuotaUsages usages;
    private final MutationQuotas mutations;
    private final ZnodeCache<QuotaEntity, Map<String, Double>> cache;
    private volatile @Nullable Table table;

    /** Compared by identity, which tells a connection that its limits may have changed. */
    static final class Table {
        final Map<QuotaEntity, Map<String, Double>> stored;

        Table(Map<QuotaEntity, Map<String, Double>> stored) {
            this.stored = stored;
        }
    }

    public ClientQuotaManager(
            QuotaWindows windows, BrokerContext context, Transport transport, Optional<QuotaCallback> callback) {
        this.callback = callback;
        this.store = new QuotaStore(context.registry());
        this.environment = context.environment();
        this.transport = transport;
        this.mutations = new MutationQuotas(context);
        this.usages = new QuotaUsages(windows, environment.clock());
        this.cache = new ZnodeCache<>("quotas", store, environment.scheduler().workers(), this::adopt);
    }

    public CompletionStage<Void> start() {
        environment.scheduler().every(SWEEP_MILLIS, environment.scheduler().workers(), () -> {
            usages.closeIdle();
            mutations.closeIdle();
        });
        return cache.start();
    }

    public List<Route> routes() {
        return List.of(
                new DescribeClientQuotasHandler(store).route(), new AlterClientQuotasHandler(store, cache).route());
    }

    public Session meter(Session session) {
        return new MeteredSession(session, this, usages, environment);
    }

    private void adopt(Map<QuotaEntity, Map<String, Double>> stored) {
        callback.ifPresent(plugin -> plugin.follow(stored));
        table = callback.isEmpty()
                        && stored.keySet().stream()
                                .allMatch(entity -> entity.address().isGiven())
                ? null
                : new Table(stored);
        Map<String, Integer> rates = new HashMap<>();
        stored.forEach((entity, quotas) -> {
            Double rate = quotas.get(QuotaStore.CONNECTION_RATE);
            if (rate != null) {
                rates.put(requireNonNullElse(entity.address().text(), ""), rate.intValue());
            }
        });
        int otherwise = requireNonNullElse(rates.remove(""), Integer.MAX_VALUE);
        transport.limitAddresses(rates, otherwise);
    }

    Optional<QuotaCallback> callback() {
        return callback;
    }

    MutationQuotas mutations() {
        return mutations;
    }

    /** Null while no client has a quota. */
    @Nullable
    Table table() {
        return table;
    }
}
