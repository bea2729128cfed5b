package io.rookery.registry.curator;

import java.io.IOException;
import java.util.concurrent.TimeUnit;
import org.apache.curator.utils.ZookeeperFactory;
import org.apache.zookeeper.Watcher;
import org.apache.zookeeper.ZooKeeper;
import org.apache.zookeeper.client.ZKClientConfig;
import org.jspecify.annotations.Nullable;

/**
 * Makes a ZooKeeper client whenever the last has ended. A client gives its session up after a long silence, but servers
 * that were down keep it. Claiming it again spares the cluster every broker's leaving and joining.
 */
final class ZooKeeperClientFactory implements ZookeeperFactory {
    private final ZKClientConfig config;
    private @Nullable ZooKeeper lastConnected;
    private boolean connected;
    private int grantedMillis;
    private long waitingSinceNanos;

    ZooKeeperClientFactory(ZKClientConfig config) {
        this.config = config;
    }

    synchronized void onConnected(ZooKeeper handle) {
        lastConnected = handle;
        grantedMillis = handle.getSessionTimeout();
        connected = true;
    }

    synchronized void onDisconnected() {
        connected = false;
        waitingSinceNanos = System.nanoTime();
    }

    @Override
    public synchronized ZooKeeper newZooKeeper(String servers, int timeoutMillis, Watcher watcher, boolean readOnly)
            throws IOException {
        if (!gaveUpWaiting()) {
            lastConnected = null;
        }
        onDisconnected();
        if (lastConnected == null) {
            return WatchKeepingClient.open(servers, timeoutMillis, watcher, config);
        }
        long session = lastConnected.getSessionId();
        byte[] password = lastConnected.getSessionPasswd();
        return WatchKeepingClient.claim(servers, timeoutMillis, watcher, session, password, config);
    }

    // The client reports its own giving up just as it does a server's refusal, which comes much sooner.
    private boolean gaveUpWaiting() {
        return !connected && System.nanoTime() - waitingSinceNanos >= TimeUnit.MILLISECONDS.toNanos(grantedMillis / 2);
    }
}
