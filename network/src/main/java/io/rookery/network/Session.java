package io.rookery.network;

import io.rookery.protocol.message.Request;
import java.util.concurrent.CompletionStage;

/** Serves one connection, on that connection's loop. */
public interface Session {
    /**
     * Takes over the request, which the session must release. A run of Produce, AccessProgress or WriteTopics
     * requests is handed over in arrival order without waiting for earlier replies; any other request is handed over
     * alone, after every earlier reply is ready. Any thread may complete the stage. Replies leave in request order, and
     * the transport releases them. A failure, thrown or in the stage, closes the connection.
     */
    CompletionStage<Reply> handle(RequestContext context, Request<?> request);

    /**
     * Asks that whatever waits by choice, as a fetch does for records, be answered now: requests are piling up behind
     * it, a share consumer's next request is, or the peer has closed the connection. It may be called again, also after each further request.
     *
     * @param peerClosed whether no answer can reach the peer. What it sent before is still handed over, and no longer
     *     waits for the replies to writes or to a rebalance
     */
    void endWaits(boolean peerClosed);

    /**
     * No more requests will come.
     *
     * @param aborted whether the broker ended the connection, in which case work not yet begun is to be dropped
     */
    void closed(boolean aborted);
}
