package io.rookery.registry.cluster;

/** A registered broker. Its epoch is the zxid that created the registration, so each one has a higher epoch. */
public record LiveBroker(BrokerInfo info, long epoch) {
    public int id() {
        return info.id();
    }
}
