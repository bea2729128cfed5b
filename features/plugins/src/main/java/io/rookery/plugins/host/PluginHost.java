package io.rookery.plugins.host;

import io.rookery.network.BrokerRequests;
import io.rookery.network.RequestContext;
import io.rookery.protocol.message.Request;
import io.rookery.runtime.Clock;
import io.rookery.runtime.Environment;
import io.rookery.runtime.Quoting;
import io.rookery.runtime.Scheduler;
import io.rookery.settings.NamedPlugin;
import io.rookery.settings.PluginConfig;
import io.rookery.settings.PluginSettings;
import io.rookery.settings.SettingsInForce;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.Executor;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** One broker's place for plug-ins. It makes nothing until one is used. Any thread may call it. */
public final class PluginHost {
    /** They are apart so that a slow directory holds up no request, and clients hold up no replication. */
    public enum Pool {
        CLIENTS,
        BROKERS,
        LOGINS,
        /** This and the next run one task at a time, in order. */
        METRICS,
        QUOTAS
    }

    /** A plug-in's code, which may throw anything. */
    public interface Call<T> {
        T run() throws Throwable;
    }

    /** Prepares a new instance. */
    public interface Setup<T> {
        void apply(T instance) throws Throwable;
    }

    private static final Logger LOG = LoggerFactory.getLogger(PluginHost.class);
    private static final long LOG_SPACING_MILLIS = 10_000;
    private static final int MAX_CAUSES = 3;

    private final SettingsInForce settings;
    private final Environment environment;
    private final Map<Pool, Executor> pools = new ConcurrentHashMap<>();
    private final Set<Thread> working = ConcurrentHashMap.newKeySet();
    private final Map<String, Long> failures = new ConcurrentHashMap<>();
    private final Map<String, Long> loggedMillis = new ConcurrentHashMap<>();
    private final Deque<AutoCloseable> open = new ArrayDeque<>();
    private volatile @Nullable PluginClasses classes;

    public PluginHost(SettingsInForce settings, Environment environment) {
        this.settings = settings;
        this.environment = environment;
    }

    public boolean isInUse() {
        return classes != null;
    }

    /** The first call reads a folder. */
    public PluginClasses classes() {
        PluginClasses known = classes;
        return known != null ? known : openClasses();
    }

    public Executor threads(Pool pool) {
        return pools.computeIfAbsent(pool, this::newPool);
    }

    public Executor threadsFor(RequestContext call, Request<?> request) {
        return threads(BrokerRequests.needsClusterRights(call, request) ? Pool.BROKERS : Pool.CLIENTS);
    }

    /** Whether the current thread is one on which a plug-in may block. */
    public boolean mayBlock() {
        return working.contains(Thread.currentThread());
    }

    public Clock clock() {
        return environment.clock();
    }

    /** Makes an instance and sets it up, or throws a {@link StartupException}. */
    public <T> T create(NamedPlugin plugin, Class<T> type, Setup<T> setup) {
        classes().load(plugin);
        T instance = null;
        try {
            instance = classes().instantiate(plugin, type);
            setup.apply(instance);
            return instance;
        } catch (Throwable failure) {
            if (instance instanceof AutoCloseable closeable) {
                closeQuietly(closeable);
            }
            throw PluginClasses.refusal(
                    plugin,
                    classes()
                            .explain(failure)
                            .orElseGet(() -> "it cannot be set up: " + describe(failure) + ". Check its settings."));
        }
    }

    /** It is closed with the broker, in reverse order, unless {@link #closeNow} has done so. */
    public synchronized void closeLater(AutoCloseable resource) {
        open.push(resource);
    }

    public void closeNow(AutoCloseable resource) {
        boolean wasOpen;
        synchronized (this) {
            wasOpen = open.remove(resource);
        }
        if (wasOpen) {
            closeQuietly(resource);
        }
    }

    /** Empty if the plug-in throws, which is counted and logged, or gives null. */
    public <T> Optional<T> attempt(NamedPlugin plugin, Call<@Nullable T> call) {
        try {
            return Optional.ofNullable(call.run());
        } catch (Throwable failure) {
            failed(plugin, failure);
            return Optional.empty();
        }
    }

    /** A broken plug-in fails for every request, so only some failures are logged. */
    public void failed(NamedPlugin plugin, Throwable failure) {
        count(plugin);
        long now = clock().monotonicMillis();
        Long last = loggedMillis.get(plugin.className());
        if (last == null || now - last >= LOG_SPACING_MILLIS) {
            loggedMillis.put(plugin.className(), now);
            StackTraceElement[] frames = failure.getStackTrace();
            LOG.warn(
                    "The plug-in {} failed, at {}: {}",
                    plugin,
                    frames.length == 0 ? "an unknown place" : frames[0],
                    classes().explain(failure).orElseGet(() -> describe(failure)));
        }
    }

    /** For a failure whose words must not be logged. */
    public void count(NamedPlugin plugin) {
        failures.merge(plugin.className(), 1L, Long::sum);
    }

    public Map<String, Long> failures() {
        return Map.copyOf(failures);
    }

    public String withoutSecrets(String words) {
        return PluginConfig.withoutSecrets(settings.current(), words);
    }

    /** It does not wait. The scheduler does, when it closes. */
    public void close() {
        if (isInUse()) {
            threads(Pool.METRICS).execute(() -> {
                List<AutoCloseable> resources;
                synchronized (this) {
                    resources = List.copyOf(open);
                }
                resources.forEach(this::closeNow);
                classes().close();
            });
        }
    }

    private synchronized PluginClasses openClasses() {
        if (classes == null) {
            classes = PluginClasses.in(settings.current().get(PluginSettings.DIRECTORY));
        }
        return classes;
    }

    private Executor newPool(Pool pool) {
        String name = "plugin-" + pool.name().toLowerCase(Locale.ROOT);
        Scheduler scheduler = environment.scheduler();
        Executor threads = pool == Pool.METRICS || pool == Pool.QUOTAS
                ? scheduler.lane(name)
                : scheduler.pool(name, settings.current().get(PluginSettings.THREADS));
        return task -> threads.execute(() -> {
            working.add(Thread.currentThread());
            try (var unused = classes().enter()) {
                task.run();
            } finally {
                working.remove(Thread.currentThread());
            }
        });
    }

    private void closeQuietly(AutoCloseable resource) {
        try {
            resource.close();
        } catch (Throwable failure) {
            LOG.warn("A plug-in failed as it was closed: {}", describe(failure));
        }
    }

    private String describe(Throwable failure) {
        return Stream.iterate(failure, Objects::nonNull, Throwable::getCause)
                .limit(MAX_CAUSES)
                .map(each -> Quoting.quote(withoutSecrets(each.toString())))
                .collect(Collectors.joining(", because of "));
    }
}
