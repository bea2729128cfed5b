package io.rookery.broker;

import static java.util.concurrent.CompletableFuture.completedFuture;

import io.rookery.config.ListenerCheck;
import io.rookery.console.http.HttpPolicy;
import io.rookery.console.http.HttpSettings;
import io.rookery.protocol.Endpoint;
import io.rookery.registry.cluster.BrokerRegistration;
import io.rookery.runtime.Scheduler;
import io.rookery.runtime.Stages;
import io.rookery.runtime.StartupException;
import io.rookery.runtime.Timer;
import io.rookery.security.login.ListenerSecurity;
import io.rookery.settings.BrokerSettings;
import io.rookery.settings.SettingsInForce;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.CompletionStage;
import java.util.concurrent.Executor;
import java.util.function.BiConsumer;
import java.util.function.Consumer;
import java.util.function.Supplier;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Opens and closes listeners to match the settings in force, and tells the cluster. A listener that cannot be as it was
 * set stays closed, and is tried again. One update runs at a time, on a lane of its own.
 */
final class DynamicListeners implements ListenerCheck {
    private static final Logger LOG = LoggerFactory.getLogger(DynamicListeners.class);
    private static final long RETRY_MILLIS = 10_000;

    private final SettingsInForce inForce;
    private final BoundListeners ports;
    private final ListenerSecurity security;
    private final BrokerRegistration registration;
    private final Scheduler scheduler;
    private final Executor lane;
    private final Set<String> serving = new HashSet<>();
    private final Map<String, String> complaints = new HashMap<>();
    private BiConsumer<BrokerSettings, Endpoint> opener = (settings, endpoint) -> {};
    private Consumer<BrokerSettings> observer = settings -> {};
    private BrokerSettings applied;
    private CompletionStage<?> last = completedFuture(null);
    private Timer retry = Timer.NONE;
    private volatile boolean closed;

    DynamicListeners(
            SettingsInForce inForce,
            BoundListeners ports,
            ListenerSecurity security,
            BrokerRegistration registration,
            Scheduler scheduler) {
        this.inForce = inForce;
        this.ports = ports;
        this.security = security;
        this.registration = registration;
        this.scheduler = scheduler;
        this.lane = scheduler.lane("listeners");
        this.applied = inForce.current();
    }

    /** The stage completes once each listener serves, or has failed to for the first time. */
    CompletionStage<?> start(BrokerModules modules) {
        opener = (settings, endpoint) ->
                ports.open(settings, endpoint, modules.securityOf(endpoint.listener()), modules::newSession);
        inForce.onChange(changed -> update());
        return inTurn(() -> {
            BrokerSettings settings = inForce.current();
            settings.listenerObstacle().ifPresent(obstacle -> {
                throw new StartupException(obstacle);
            });
            return apply(settings);
        });
    }

    /** The observer hears of the listeners now, and after each one that opens or closes. */
    CompletionStage<?> observe(Consumer<BrokerSettings> newObserver) {
        return inTurn(() -> {
            observer = newObserver;
            observer.accept(applied);
            return completedFuture(null);
        });
    }

    @Override
    public void check(BrokerSettings before, BrokerSettings after) {
        for (Endpoint endpoint : after.listeners()) {
            if (before.listeners().contains(endpoint) || ports.bound().contains(endpoint)) {
                continue;
            }
            if (after.joinsBrokers(endpoint.listener())) {
                throw new StartupException(
                        "Brokers reach each other through listener %s, so it cannot move to %s while this broker runs. Keep it as it is here. It moves with server.properties and a restart, while no listeners are stored."
                                .formatted(endpoint.listener(), endpoint.address()));
            }
            ports.tryBinding(endpoint);
        }
        security.check(after);
        if (after.get(HttpSettings.LISTENER).isPresent()) {
            HttpPolicy.of(after);
        }
    }

    CompletionStage<?> close() {
        closed = true;
        return ports.close();
    }

    private void update() {
        inTurn(() -> {
                    BrokerSettings settings = inForce.current();
                    Optional<String> obstacle = settings.listenerObstacle();
                    obstacle.ifPresent(reason -> LOG.error("The listeners stay as they are. {}", reason));
                    return obstacle.isPresent() ? completedFuture(null) : apply(settings);
                })
                .exceptionally(failure -> {
                    LOG.error("Could not change the listeners", Stages.cause(failure));
                    return null;
                });
    }

    private synchronized CompletionStage<Void> inTurn(Supplier<CompletionStage<Void>> job) {
        CompletionStage<Void> result =
                last.thenComposeAsync(previous -> closed ? completedFuture(null) : job.get(), lane);
        last = result.exceptionally(failure -> null);
        return result;
    }

    private CompletionStage<Void> apply(BrokerSettings settings) {
        retry.cancel();
        List<String> names =
                settings.listeners().stream().map(Endpoint::listener).toList();
        complaints.keySet().stream().filter(name -> !names.contains(name)).forEach(security::forget);
        complaints.keySet().retainAll(names);
        List<Endpoint> outdated = ports.wanted().stream()
                .filter(endpoint -> !settings.listeners().contains(endpoint) || !security.isSecured(settings, endpoint))
                .toList();
        CompletionStage<?> done = Stages.all(outdated.stream().map(this::shut).toList());
        List<Endpoint> missing = settings.listeners().stream()
                .filter(endpoint -> !serving.contains(endpoint.listener()))
                .toList();
        for (Endpoint endpoint : missing) {
            done = done.thenCompose(previous -> open(settings, endpoint));
        }
        return done.thenRunAsync(
                () -> {
                    boolean changed = !applied.listeners().equals(settings.listeners())
                            || !outdated.isEmpty()
                            || missing.stream().map(Endpoint::listener).anyMatch(serving::contains);
                    applied = settings;
                    if (changed) {
                        observer.accept(settings);
                    }
                    if (!complaints.isEmpty()) {
                        retry = scheduler.after(RETRY_MILLIS, this::update);
                    }
                    registration.advertise(ports.advertise(settings));
                },
                lane);
    }

    private CompletionStage<Void> shut(Endpoint endpoint) {
        LOG.info("Closing listener {}, since its settings have changed", endpoint);
        serving.remove(endpoint.listener());
        security.forget(endpoint.listener());
        return ports.close(endpoint);
    }

    private CompletionStage<Void> open(BrokerSettings settings, Endpoint endpoint) {
        String name = endpoint.listener();
        return security.secure(settings, endpoint)
                .thenRunAsync(() -> opener.accept(settings, endpoint), lane)
                .handleAsync(
                        (opened, failure) -> {
                            if (failure == null) {
                                serving.add(name);
                                complaints.remove(name);
                                LOG.info("Listening on {}", endpoint);
                            } else {
                                if (!security.isSecured(settings, endpoint)) {
                                    security.forget(name);
                                }
                                complain(
                                        name,
                                        String.valueOf(Stages.cause(failure).getMessage()));
                            }
                            return null;
                        },
                        lane);
    }

    private void complain(String listener, String reason) {
        if (!reason.equals(complaints.put(listener, reason))) {
            LOG.error("Listener {} stays closed, and is tried again. {}", listener, reason);
        }
    }
}
