package io.rookery.protocol;

/** Where a broker listens. An empty host means every interface. */
public record Address(String host, int port) {
    @Override
    public String toString() {
        return (host.contains(":") ? "[" + host + "]" : host) + ":" + port;
    }
}
