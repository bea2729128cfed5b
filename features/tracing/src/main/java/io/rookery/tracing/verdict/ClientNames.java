package io.rookery.tracing.verdict;

import io.rookery.api.trace.ClientIdentity;
import io.rookery.runtime.Quoting;

/** How a sentence names a client. */
public final class ClientNames {
    private ClientNames() {}

    public static String of(ClientIdentity client) {
        return "client %s (%s at %s)".formatted(Quoting.quote(client.clientId()), client.principal(), client.host());
    }
}
