package io.rookery.protocol.message;

import io.rookery.protocol.MessageReader;

/** A message that is answered with an {@code R}. */
public interface Request<R extends Response> extends Message {
    Api api();

    R readResponse(MessageReader in);
}
