package io.rookery.security.quota;

import io.rookery.api.route.Route;
import io.rookery.network.Session;
import io.rookery.registry.ZnodeCache;
import io.rookery.registry.configs.QuotaEntity;
import io.rookery.registry.configs.QuotaStore;
import io.rookery.runtime.Environment;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletionStage;
import org.jspecify.annotations.Nullable;

/** A broker's copy of the stored quotas, and what has been used of them. */
public final class ClientQuotaManager {
    private static final long SWEEP_MILLIS = 60_000;

    private final QuotaStore store;
    private final Environment environment;
    private final QuotaUsages usages;
    private final ZnodeCache<QuotaEntity, Map<String, Double>> cache;
    private volatile @Nullable Table table;

    /** Compared by identity, which tells a connection that its limits may have changed. */
    static final class Table {
        final Map<QuotaEntity, Map<String, Double>> stored;

        Table(Map<QuotaEntity, Map<String, Double>> stored) {
            this.stored = stored;
        }
    }

    public ClientQuotaManager(QuotaWindows windows, QuotaStore store, Environment environment) {
        this.store = store;
        this.environment = environment;
        this.usages = new QuotaUsages(windows, environment.clock());
        this.cache = new ZnodeCache<>(
                "quotas",
                store,
                environment.scheduler().workers(),
                stored -> table = stored.isEmpty() ? null : new Table(stored));
    }

    public CompletionStage<Void> start() {
        environment.scheduler().every(SWEEP_MILLIS, environment.scheduler().workers(), usages::closeIdle);
        return cache.start();
    }

    public List<Route> routes() {
        return List.of(
                new DescribeClientQuotasHandler(store).route(), new AlterClientQuotasHandler(store, cache).route());
    }

    public Session meter(Session session) {
        return new MeteredSession(session, this, usages, environment);
    }

    /** Null while there are no quotas. */
    @Nullable
    Table table() {
        return table;
    }
}
