package io.rookery.network;

import io.rookery.protocol.Principal;
import io.rookery.protocol.RequestHeader;

/**
 * One request's circumstances.
 *
 * @param number how many requests came before it on the connection
 * @param repliesSent how many of those had their replies on the wire, or needed none, when it was read; the client
 *     cannot have known the outcome of the others
 */
public record Call(Peer peer, Principal principal, RequestHeader header, long number, long repliesSent) {
    Call by(Principal known) {
        return new Call(peer, known, header, number, repliesSent);
    }

    public int version() {
        return header.version();
    }
}
