package io.rookery.registry.curator;

import io.netty.buffer.ByteBufUtil;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Function;
import org.apache.zookeeper.AsyncCallback.VoidCallback;
import org.apache.zookeeper.KeeperException.Code;
import org.apache.zookeeper.Watcher;
import org.apache.zookeeper.ZooDefs.OpCode;
import org.apache.zookeeper.ZooKeeper;
import org.apache.zookeeper.client.ZKClientConfig;
import org.apache.zookeeper.proto.ReplyHeader;
import org.apache.zookeeper.proto.RequestHeader;
import org.apache.zookeeper.proto.SetWatches2;

/**
 * A client that sets its watches again, on each new connection, in requests that any server takes. The stock client
 * puts 128 Ki characters of paths in one, on which a server with a lower limit drops every connection at once.
 */
@SuppressWarnings("try") // The inherited close() can be interrupted.
final class WatchKeepingClient extends ZooKeeper {
    private static final int FRAMING_BYTES = 64;
    private static final int PASSWORD_BYTES = 16;
    private static final List<String> NONE = List.of();

    // The server fires the watches of what has changed after this zxid. It stands until all of them are set again.
    private volatile long seenZxid;
    private volatile boolean allSet = true;
    // These two belong to the I/O thread.
    private boolean connecting;
    private long connectingSinceNanos;

    private WatchKeepingClient(
            String servers,
            int timeoutMillis,
            Watcher watcher,
            long session,
            byte[] password,
            ZooKeeperHostProvider hosts,
            ZKClientConfig config)
            throws IOException {
        super(servers, timeoutMillis, watcher, session, password, false, hosts, config);
    }

    static ZooKeeper open(String servers, int timeoutMillis, Watcher watcher, ZKClientConfig config)
            throws IOException {
        return claim(servers, timeoutMillis, watcher, 0, new byte[PASSWORD_BYTES], config);
    }

    static ZooKeeper claim(
            String servers, int timeoutMillis, Watcher watcher, long session, byte[] password, ZKClientConfig config)
            throws IOException {
        var hosts = new ZooKeeperHostProvider(servers);
        // The client reads this at its birth, to know whether to keep its watches through a loss, and again on each
        // connection, to know whether to send them.
        config.setProperty(ZKClientConfig.DISABLE_AUTO_WATCH_RESET, "false");
        var client = new WatchKeepingClient(servers, timeoutMillis, watcher, session, password, hosts, config);
        config.setProperty(ZKClientConfig.DISABLE_AUTO_WATCH_RESET, "true");
        hosts.onEachConnection(client::setWatchesAgain);
        hosts.onEachAttempt(client::giveUpIfRefused);
        return client;
    }

    /**
     * A server that has lost data hangs up on a client that has seen more. The stock client takes each accepted socket for
     * a sign of life, and would try for ever. So it gives up here, as it does by itself after a silence of this length.
     */
    private void giveUpIfRefused() {
        long nowNanos = System.nanoTime();
        if (!connecting) {
            connecting = true;
            connectingSinceNanos = nowNanos;
        } else if (cnxn.getLastZxid() > 0
                && TimeUnit.NANOSECONDS.toMillis(nowNanos - connectingSinceNanos) > getSessionTimeout() * 4L / 3) {
            getTestable().injectSessionExpiration();
        }
    }

    // This runs before the connection's first reply is read.
    private void setWatchesAgain() {
        connecting = false;
        if (allSet) {
            seenZxid = cnxn.getLastZxid();
        }
        long since = seenZxid;
        List<SetWatches2> requests = new ArrayList<>();
        pack(getDataWatches(), paths -> new SetWatches2(since, paths, NONE, NONE, NONE, NONE), requests);
        pack(getExistWatches(), paths -> new SetWatches2(since, NONE, paths, NONE, NONE, NONE), requests);
        pack(getChildWatches(), paths -> new SetWatches2(since, NONE, NONE, paths, NONE, NONE), requests);
        pack(getPersistentRecursiveWatches(), paths -> new SetWatches2(since, NONE, NONE, NONE, NONE, paths), requests);
        allSet = requests.isEmpty();
        var open = new AtomicInteger(requests.size());
        VoidCallback onAnswer = (code, path, context) -> {
            if (code == Code.OK.intValue() && open.decrementAndGet() == 0) {
                allSet = true;
            }
        };
        for (SetWatches2 request : requests) {
            var header = new RequestHeader(0, OpCode.setWatches2);
            cnxn.queuePacket(header, new ReplyHeader(), request, null, onAnswer, null, null, null, null);
        }
    }

    private static void pack(List<String> paths, Function<List<String>, SetWatches2> request, List<SetWatches2> into) {
        int start = 0;
        int bytes = FRAMING_BYTES;
        for (int index = 0; index < paths.size(); index++) {
            int size = Integer.BYTES + ByteBufUtil.utf8Bytes(paths.get(index));
            if (index > start && bytes + size > SizeLimits.SAFE_BYTES) {
                into.add(request.apply(paths.subList(start, index)));
                start = index;
                bytes = FRAMING_BYTES;
            }
            bytes += size;
        }
        if (start < paths.size()) {
            into.add(request.apply(paths.subList(start, paths.size())));
        }
    }
}
