package io.rookery.registry.cluster;

/** A registered broker. Its epoch is the zxid that created the registration, so each one has a higher epoch. */
public record LiveBroker(BrokerInfo info, long epoch) {
    /** The epoch since which its logs have lost nothing. */
    public long intactSince() {
        return info.rookery()
                .map(said -> said.durability().at(epoch).intactSince())
                .orElse(epoch);
    }

    public boolean isKafka() {
        return info.rookery().isEmpty();
    }

    public int id() {
        return info.id();
    }
}
