package io.rookery.broker.control;

import io.rookery.api.OtherBrokers;
import io.rookery.api.metadata.MetadataCache;
import io.rookery.network.ClientSecurity;
import io.rookery.network.Transport;
import io.rookery.protocol.Address;
import io.rookery.protocol.message.Request;
import io.rookery.protocol.message.RequestChannel;
import io.rookery.protocol.message.Response;
import io.rookery.replication.BrokerConnections;
import java.io.IOException;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionStage;
import java.util.function.LongSupplier;
import org.jspecify.annotations.Nullable;

/** A broker's outgoing connections. The one to the controller follows the metadata. */
public final class InterBrokerConnections implements BrokerConnections, OtherBrokers {
    /**
     * How to reach other brokers.
     *
     * @param controllerListener the listener on which the controller is asked
     * @param control for that listener
     * @param data for the inter-broker listener
     */
    public record Config(
            int brokerId,
            String controllerListener,
            ClientSecurity control,
            ClientSecurity data,
            int controllerTimeoutMillis,
            int leaderTimeoutMillis) {}

    private record Link(Address address, RequestChannel channel) {}

    private final Config config;
    private final Transport transport;
    private final LongSupplier brokerEpoch;
    private volatile @Nullable Link controller;

    public InterBrokerConnections(
            Config config, Transport transport, MetadataCache metadata, LongSupplier brokerEpoch) {
        this.config = config;
        this.transport = transport;
        this.brokerEpoch = brokerEpoch;
        metadata.onChange((before, after) -> after.node(after.controllerId(), config.controllerListener())
                .ifPresent(node -> follow(new Address(node.host(), node.port()))));
    }

    @Override
    public long brokerEpoch() {
        return brokerEpoch.getAsLong();
    }

    @Override
    public RequestChannel connectToLeader(Address leader) {
        return connect(leader, "fetcher");
    }

    @Override
    public RequestChannel connect(Address broker, String purpose) {
        return connect(broker, "broker-" + config.brokerId() + "-" + purpose, config.leaderTimeoutMillis());
    }

    @Override
    public RequestChannel connect(Address broker, String clientId, int timeoutMillis) {
        return transport.connect(broker, config.data(), clientId, timeoutMillis);
    }

    public RequestChannel connectAsController(Address broker) {
        return transport.connect(
                broker, config.control(), "controller-" + config.brokerId(), config.controllerTimeoutMillis());
    }

    @Override
    public <R extends Response> CompletionStage<R> askController(Request<R> request, int version) {
        Link link = controller;
        return link == null
                ? CompletableFuture.failedFuture(new IOException("No controller is known yet"))
                : link.channel().send(request, version);
    }

    // Closing fails what waits for the old controller, which may be frozen and never answer.
    private void follow(Address address) {
        Link old = controller;
        if (old == null || !old.address().equals(address)) {
            controller = new Link(
                    address,
                    transport.connect(
                            address,
                            config.control(),
                            "broker-" + config.brokerId(),
                            config.controllerTimeoutMillis()));
            if (old != null) {
                old.channel().close();
            }
        }
    }
}
