package io.rookery.api.route;

/** The client library of a connection, as its first ApiVersions request names it. */
public record ClientSoftware(String name, String version) implements ConnectionState {
    private static final ClientSoftware UNKNOWN = new ClientSoftware("unknown", "unknown");

    public static ClientSoftware of(ClientConnection connection) {
        return connection.state(ClientSoftware.class, () -> UNKNOWN);
    }

    @Override
    public void endWaits(boolean peerClosed) {}

    @Override
    public void closed(boolean aborted) {}
}
