package io.rookery.protocol;

/** A named listener of a broker. It prints as settings and znodes write it. */
public record Endpoint(String listener, Address address, SecurityProtocol protocol) {
    @Override
    public String toString() {
        return listener + "://" + address;
    }
}
