package io.rookery.registry.curator;

import java.net.InetSocketAddress;
import java.util.Collection;
import org.apache.zookeeper.client.ConnectStringParser;
import org.apache.zookeeper.client.HostProvider;
import org.apache.zookeeper.client.StaticHostProvider;

/**
 * The servers that a client tries in turn. It waits for each for the session's length divided by their number, and a
 * server that is starting may accept a connection and never answer. So a lone server counts as several, which leaves
 * time to try it again before the session ends.
 */
final class ZooKeeperHostProvider implements HostProvider {
    private static final int FEWEST_ATTEMPTS_IN_A_SESSION = 3;

    private final HostProvider listed;
    private volatile Runnable onConnection = () -> {};
    private volatile Runnable onAttempt = () -> {};

    ZooKeeperHostProvider(String connectString) {
        listed = new StaticHostProvider(new ConnectStringParser(connectString).getServerAddresses());
    }

    /** The listener runs on the client's I/O thread. */
    void onEachConnection(Runnable listener) {
        onConnection = listener;
    }

    /** The listener runs on the client's I/O thread, before each attempt to connect. */
    void onEachAttempt(Runnable listener) {
        onAttempt = listener;
    }

    @Override
    public int size() {
        return Math.max(listed.size(), FEWEST_ATTEMPTS_IN_A_SESSION);
    }

    @Override
    public InetSocketAddress next(long spinDelayMillis) {
        onAttempt.run();
        return listed.next(spinDelayMillis);
    }

    @Override
    public void onConnected() {
        listed.onConnected();
        onConnection.run();
    }

    @Override
    public boolean updateServerList(Collection<InetSocketAddress> addresses, InetSocketAddress current) {
        return listed.updateServerList(addresses, current);
    }
}
