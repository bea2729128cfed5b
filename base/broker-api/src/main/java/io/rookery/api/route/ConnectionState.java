package io.rookery.api.route;

import io.rookery.network.Session;

/** What a route keeps for one connection. It is used only on that connection's loop. */
public interface ConnectionState {
    /** As {@link Session#endWaits}. */
    void endWaits(boolean peerClosed);

    /** As {@link Session#closed}. */
    void closed(boolean aborted);
}
