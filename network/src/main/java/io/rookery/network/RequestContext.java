package io.rookery.network;

import io.rookery.protocol.Principal;
import io.rookery.protocol.message.RequestHeader;

/**
 * One request's circumstances.
 *
 * @param number how many requests came before it on the connection
 * @param repliesSent how many of those had their replies on the wire, or needed none, when it was read; the client
 *     cannot have known the outcome of the others
 * @param memory the bytes that the request holds until it is released
 */
public record RequestContext(
        Peer peer,
        Principal principal,
        RequestHeader header,
        long number,
        long repliesSent,
        int memory,
        FlowControl flow,
        LoginKind login) {
    /** From a peer that has not logged in. */
    public RequestContext(
            Peer peer,
            Principal principal,
            RequestHeader header,
            long number,
            long repliesSent,
            int memory,
            FlowControl flow) {
        this(peer, principal, header, number, repliesSent, memory, flow, LoginKind.NONE);
    }

    /** The same request, from a peer that has logged in. */
    public RequestContext by(Principal known, LoginKind kind) {
        return new RequestContext(peer, known, header, number, repliesSent, memory, flow, kind);
    }

    public int version() {
        return header.version();
    }
}
