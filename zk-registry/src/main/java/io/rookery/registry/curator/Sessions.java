package io.rookery.registry.curator;

import io.rookery.registry.Subscription;
import io.rookery.registry.Znode.Owner;
import java.util.List;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;
import org.apache.curator.CuratorZookeeperClient;
import org.apache.curator.ensemble.fixed.FixedEnsembleProvider;
import org.apache.curator.retry.RetryNTimes;
import org.apache.zookeeper.Watcher.Event.KeeperState;
import org.apache.zookeeper.ZooKeeper;
import org.apache.zookeeper.client.ZKClientConfig;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** One ZooKeeper session after another. Curator opens the next when one expires. */
final class Sessions {
    private static final Logger LOG = LoggerFactory.getLogger(Sessions.class);
    // The list of topics comes in one reply, and can pass the client's default limit of 1 MiB.
    private static final int MAX_REPLY_BYTES = 32 * 1024 * 1024;

    private final Handles handles;
    private final CuratorZookeeperClient curator;
    private final Consumer<ZooKeeper> onConnected;
    private final List<Runnable> expiryListeners = new CopyOnWriteArrayList<>();
    private final Set<Long> ownIds = ConcurrentHashMap.newKeySet();
    private final CountDownLatch firstConnection = new CountDownLatch(1);
    private @Nullable ZooKeeper established;
    private volatile boolean connected;
    private volatile long currentId;
    private volatile int timeoutMillis;
    private volatile boolean closed;

    Sessions(String servers, ZooKeeperConfig config, Consumer<ZooKeeper> onConnected) {
        this.onConnected = onConnected;
        var clientConfig = new ZKClientConfig();
        clientConfig.setProperty(ZKClientConfig.JUTE_MAXBUFFER, Integer.toString(MAX_REPLY_BYTES));
        handles = new Handles(clientConfig);
        curator = new CuratorZookeeperClient(
                handles,
                new FixedEnsembleProvider(servers, false),
                config.sessionTimeoutMillis(),
                config.sessionTimeoutMillis(),
                event -> refresh(event.getState() == KeeperState.Disconnected),
                new RetryNTimes(0, 0),
                false);
    }

    /** Returns whether a session was established in time. */
    boolean open(int waitMillis) throws Exception {
        curator.start();
        return firstConnection.await(waitMillis, TimeUnit.MILLISECONDS);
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

    boolean isConnected() {
        return connected;
    }

    void close() {
        closed = true;
        curator.close();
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
            LOG.warn("The ZooKeeper session timed out; connecting afresh");
            established = null;
            connected = false;
            currentId = 0;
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
            handles.onConnected(handle);
            currentId = handle.getSessionId();
            timeoutMillis = handle.getSessionTimeout();
            ownIds.add(currentId);
            if (!wasConnected) {
                LOG.info("Connected to ZooKeeper at {}", curator.getCurrentConnectionString());
            }
            onConnected.accept(handle);
            firstConnection.countDown();
        } else if (wasConnected) {
            handles.onDisconnected();
            LOG.warn("Lost the connection to ZooKeeper; reconnecting");
        }
    }
}
