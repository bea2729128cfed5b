package io.rookery.network;

import java.util.concurrent.CompletionStage;

/** Asks a server outside the cluster over HTTP or HTTPS. */
public interface WebClient {
    /**
     * Returns at once. The stage fails with an {@link IOException} unless a whole answer comes in time, and does not
     * complete on an event loop.
     */
    CompletionStage<WebResponse> fetch(WebRequest request);
}
