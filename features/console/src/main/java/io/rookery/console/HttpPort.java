package io.rookery.console;

import io.rookery.console.http.AuthenticatedRoutes;
import io.rookery.console.http.HttpPolicy;
import io.rookery.console.http.HttpRoutes;
import io.rookery.console.http.HttpSettings;
import io.rookery.console.http.OpenRoutes;
import io.rookery.console.route.ConsoleMode;
import io.rookery.network.http.AllowedHosts;
import io.rookery.network.http.NettyHttpServer;
import io.rookery.protocol.Address;
import io.rookery.settings.BrokerSettings;
import java.util.List;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** A broker's HTTP listener, and what it serves. */
public record HttpPort(HttpRoutes routes, AuthenticatedRoutes authenticated, NettyHttpServer server) {
    private static final Logger LOG = LoggerFactory.getLogger(HttpPort.class);

    public static HttpPort open(Address address, BrokerSettings settings, String threadPrefix) {
        HttpPolicy policy = HttpPolicy.of(settings);
        var routes = new HttpRoutes(policy.open() == OpenRoutes.ALL);
        var authenticated = new AuthenticatedRoutes(routes, policy);
        var server = new NettyHttpServer(
                address, settings.get(HttpSettings.ALLOWED_HOSTS), threadPrefix + "-http", authenticated);
        LOG.info("Serving HTTP at {}", server.address());
        boolean needsLogin =
                policy.open() != OpenRoutes.ALL || (policy.secured() && policy.console() != ConsoleMode.STATUS);
        if (needsLogin && policy.loginListener().isEmpty()) {
            LOG.warn(
                    "Nobody can log in to the console. That needs a SASL_SSL listener with PLAIN, SCRAM or OAUTHBEARER, or an SSL"
                            + " listener that asks for certificates. Add one, or set rookery.http.open.");
        }
        if (!policy.secured()
                && policy.console() != ConsoleMode.STATUS
                && !new AllowedHosts(List.of()).test(address.host())) {
            LOG.warn(
                    "Anybody who reaches {} can use the console without a login, as rookery.http.console allows.",
                    server.address());
        }
        return new HttpPort(routes, authenticated, server);
    }

    /** Call it with the settings of the open listeners: before anything is shown, and after each change. */
    public void follow(BrokerSettings settings, ConsoleModule console) {
        HttpPolicy policy = HttpPolicy.following(settings);
        routes.nameTopicsInHealth(policy.open() == OpenRoutes.ALL);
        authenticated.follow(policy);
        authenticated.started(policy.loginListener().flatMap(console::authenticator));
    }
}
