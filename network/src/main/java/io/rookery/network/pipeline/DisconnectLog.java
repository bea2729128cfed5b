package io.rookery.network.pipeline;

import io.rookery.network.Peer;
import io.rookery.runtime.LogThrottle;
import java.util.function.LongSupplier;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Says why connections are closed, but not so often that a client which keeps trying could fill the log. */
public final class DisconnectLog {
    private static final Logger LOG = LoggerFactory.getLogger(DisconnectLog.class);

    private final LogThrottle throttle;

    public DisconnectLog(LongSupplier monotonicMillis) {
        throttle = new LogThrottle(LOG::info, monotonicMillis);
    }

    public void tell(Peer peer, String reason) {
        throttle.log("Closing the connection from " + peer.host() + " on " + peer.listener() + ": " + reason);
    }
}
