package io.rookery.protocol;

import io.rookery.protocol.message.Api;

/** A message that is answered with an {@code R}. */
public interface Request<R extends Response> extends Message {
    Api api();

    R readResponse(MessageReader in);
}
