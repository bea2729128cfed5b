package io.rookery.network;

import io.rookery.protocol.message.Response;

/** What a connection does in a request's turn. */
public sealed interface Reply {
    /** Sends the response, in the request's version. */
    record Answer(Response response) implements Reply {}

    /** Sends nothing, as acks=0 asks. */
    record Silence() implements Reply {}

    /** Closes the connection, which is the only way to tell an acks=0 producer of a failure. */
    record HangUp(String reason) implements Reply {}
}
