package io.rookery.console;

import io.rookery.broker.security.HttpPolicy;
import io.rookery.broker.settings.BrokerSettings;
import io.rookery.broker.settings.NetworkSettings;
import io.rookery.broker.settings.OpenRoutes;
import io.rookery.broker.status.AuthenticatedRoutes;
import io.rookery.broker.status.HttpRoutes;
import io.rookery.network.http.NettyHttpServer;
import io.rookery.broker.Broker;
import io.rookery.console.http.HttpPolicy;
import io.rookery.settings.BrokerSettings;
import io.rookery.settings.NetworkSettings;
import io.rookery.settings.OpenRoutes;
import io.rookery.console.http.AuthenticatedRoutes;
import io.rookery.console.http.HttpRoutes;
import io.rookery.network.NettyHttpServer;
import io.rookery.protocol.Address;
import java.util.concurrent.CompletionStage;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** A broker's HTTP listener, and what it serves. */
record HttpPort(HttpRoutes site, AuthenticatedRoutes guard, NettyHttpServer server) {
    private static final Logger LOG = LoggerFactory.getLogger(HttpPort.class);

    static HttpPort open(Address address, BrokerSettings settings, String threadPrefix) {
        HttpPolicy policy = HttpPolicy.of(settings);
        var site = new HttpRoutes(policy.open() == OpenRoutes.ALL);
        var guard = new AuthenticatedRoutes(site, policy.open());
        var server = new NettyHttpServer(
                address, settings.get(NetworkSettings.HTTP_ALLOWED_HOSTS), threadPrefix + "-http", guard);
        LOG.info("Serving HTTP at {}", server.address());
        if (policy.open() != OpenRoutes.ALL && policy.loginListener().isEmpty()) {
            LOG.warn(
                    "Nobody can log in to the status page. That needs a SASL_SSL listener with PLAIN or SCRAM, or an SSL"
                            + " listener that asks for certificates. Add one, or set rookery.http.open.");
        }
        return new HttpPort(site, guard, server);
    }

    /** Stored listeners may secure a broker that its file leaves open, so nothing is shown before they are known. */
    CompletionStage<?> show(Broker broker) {
        return broker.observeListeners(settings -> follow(HttpPolicy.following(settings), broker))
                .thenRun(() -> broker.showOn(site));
    }

    private void follow(HttpPolicy policy, Broker broker) {
        site.nameTopicsInHealth(policy.open() == OpenRoutes.ALL);
        guard.open(policy.open());
        guard.started(policy.loginListener().flatMap(broker::doorkeeper));
    }
}
