package io.rookery.network;

import io.rookery.runtime.LogThrottle;
import java.util.function.LongSupplier;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Says why connections are closed, but not so often that a client which keeps trying could fill the log. */
final class HangUpLog {
    private static final Logger LOG = LoggerFactory.getLogger(HangUpLog.class);

    private final LogThrottle throttle;

    HangUpLog(LongSupplier monotonicMillis) {
        throttle = new LogThrottle(LOG::info, monotonicMillis);
    }

    void tell(Peer peer, String reason) {
        throttle.log("Closing the connection from " + peer.host() + " on " + peer.listener() + ": " + reason);
    }
}
