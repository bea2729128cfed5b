package io.rookery.registry.curator;

import io.rookery.registry.Subscription;
import io.rookery.registry.Znode.Owner;
import io.rookery.runtime.StartupException;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import java.util.function.Consumer;
import org.apache.curator.CuratorZookeeperClient;
import org.apache.curator.ensemble.fixed.FixedEnsembleProvider;
import org.apache.curator.retry.RetryNTimes;
import org.apache.zookeeper.Watcher.Event.KeeperState;
import org.apache.zookeeper.ZooKeeper;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** One ZooKeeper session after another. Curator opens the next when one expires. */
final class ZooKeeperSessions {
    private static final Logger LOG = LoggerFactory.getLogger(ZooKeeperSessions.class);
    private static final int LOGIN_PAUSE_MILLIS = 1000;

    private final String servers;
    private final ClientSetup setup;
    private final ZooKeeperClientFactory clientFactory;
    private final CuratorZookeeperClient curator;
    private final Consumer<@Nullable ZooKeeper> onConnection;
    private final List<Runnable> expiryListeners = new CopyOnWriteArrayList<>();
    private final Set<Long> ownIds = ConcurrentHashMap.newKeySet();
    private final CompletableFuture<Void> firstConnection = new CompletableFuture<>();
    private @Nullable ZooKeeper established;
    private volatile boolean connected;
    private volatile long currentId;
    private volatile int timeoutMillis;
    private volatile boolean closed;

    /** The listener gets the handle of each new connection, and null when that is lost. */
    ZooKeeperSessions(
            String servers, ZooKeeperConfig config, int replyBytes, Consumer<@Nullable ZooKeeper> onConnection) {
        this.onConnection = onConnection;
        this.servers = servers;
        setup = ClientSetup.of(config, replyBytes);
        clientFactory = new ZooKeeperClientFactory(setup.properties());
        curator = new CuratorZookeeperClient(
                clientFactory,
                new FixedEnsembleProvider(servers, false),
                config.sessionTimeoutMillis(),
                config.sessionTimeoutMillis(),
                event -> hear(event.getState()),
                new RetryNTimes(0, 0),
                false);
    }

    /** Waits for the first session. If none comes about, a {@link StartupException} says why. */
    void open(int waitMillis) {
        try {
            curator.start();
            firstConnection.get(waitMillis, TimeUnit.MILLISECONDS);
        } catch (TimeoutException silent) {
            throw new StartupException(setup.explainSilence(servers, waitMillis), silent);
        } catch (ExecutionException refused) {
            throw new StartupException(
                    String.valueOf(Objects.requireNonNull(refused.getCause()).getMessage()), refused);
        } catch (Exception failure) {
            Throwable cause = Objects.requireNonNullElse(failure.getCause(), failure);
            throw new StartupException("Cannot use ZooKeeper at " + servers + ": " + cause.getMessage(), failure);
        }
    }

    Subscription onExpired(Runnable listener) {
        expiryListeners.add(listener);
        return () -> expiryListeners.remove(listener);
    }

    Owner owner(long sessionId) {
        if (sessionId == 0) {
            return Owner.NONE;
        }
        if (sessionId == currentId) {
            return Owner.THIS_SESSION;
        }
        return ownIds.contains(sessionId) ? Owner.EARLIER_SESSION : Owner.OTHER_SESSION;
    }

    ZooKeeper handle() throws Exception {
        return curator.getZooKeeper();
    }

    int timeoutMillis() {
        return timeoutMillis;
    }

    boolean logsIn() {
        return setup.login().isPresent();
    }

    boolean isConnected() {
        return connected;
    }

    /** Closing a client waits for the server, so another thread does it. */
    void replace() {
        var closer = new Thread(
                () -> {
                    try {
                        replaceClient();
                    } catch (Exception failure) {
                        LOG.error("Could not open a ZooKeeper session", failure);
                    }
                },
                "rookery-zookeeper-reset");
        closer.setDaemon(true);
        closer.start();
    }

    void close() {
        synchronized (this) {
            closed = true;
        }
        curator.close();
    }

    private void hear(KeeperState state) {
        if (state == KeeperState.AuthFailed) {
            setup.login().ifPresent(login -> onLoginFailed(login.explainFailure(servers)));
        } else if (state != KeeperState.SyncConnected || setup.login().isEmpty()) {
            // With a login, a connection counts only from the event that follows it.
            refresh(state == KeeperState.Disconnected);
        }
    }

    // The client would now stay dead, or else go on without a login. A new one tries again.
    private void onLoginFailed(String reason) {
        if (firstConnection.completeExceptionally(new StartupException(reason)) || closed) {
            return;
        }
        LOG.error("{} Trying again.", reason);
        refresh(true);
        try {
            Thread.sleep(LOGIN_PAUSE_MILLIS);
            replaceClient();
        } catch (Exception failure) {
            LOG.error("Could not open a ZooKeeper session", failure);
        }
    }

    private synchronized void replaceClient() throws Exception {
        if (!closed) {
            curator.reset();
        }
    }

    // Each session has its own event thread, so events of two can cross. The handle's state is surer, except
    // that after a loss it says "connected" until the next attempt begins.
    private synchronized void refresh(boolean lost) {
        if (closed) {
            return;
        }
        try {
            follow(handle(), lost);
        } catch (Exception failure) {
            if (!closed) {
                LOG.error("Could not open a ZooKeeper session", failure);
            }
        }
    }

    private void follow(ZooKeeper handle, boolean lost) {
        if (established != null && !established.equals(handle)) {
            LOG.warn("The ZooKeeper session timed out or was given up; connecting afresh");
            established = null;
            connected = false;
            currentId = 0;
            onConnection.accept(null);
            expiryListeners.forEach(Runnable::run);
        }
        boolean wasConnected = connected;
        connected = !lost && handle.getState().isConnected();
        if (connected) {
            if (established == null) {
                // A new client does not know what the last has seen, and may have met a server that lags.
                handle.sync("/", (code, path, context) -> {}, null);
            }
            established = handle;
            clientFactory.onConnected(handle);
            currentId = handle.getSessionId();
            timeoutMillis = handle.getSessionTimeout();
            ownIds.add(currentId);
            if (!wasConnected) {
                LOG.info("Connected to ZooKeeper at {}", curator.getCurrentConnectionString());
            }
            onConnection.accept(handle);
            firstConnection.complete(null);
        } else if (wasConnected) {
            clientFactory.onDisconnected();
            onConnection.accept(null);
            LOG.warn("Lost the connection to ZooKeeper; reconnecting");
        }
    }
}
