package io.rookery.console;

import io.rookery.api.BrokerContext;
import io.rookery.api.BrokerModule;
import io.rookery.api.route.Route;
import io.rookery.console.http.HttpAuthenticator;
import io.rookery.console.http.HttpRoutes;
import io.rookery.console.metrics.BrokerMetrics;
import io.rookery.console.status.MinimumIsrReader;
import io.rookery.console.survey.BrokerQueries;
import io.rookery.console.visitor.VisitorChannels;
import io.rookery.console.visitor.VisitorSessions;
import io.rookery.network.Session;
import io.rookery.protocol.Bytes;
import io.rookery.protocol.acl.AclOperation;
import io.rookery.protocol.message.Api;
import io.rookery.protocol.message.VisitorEnvelopeRequest;
import io.rookery.protocol.message.VisitorEnvelopeResponse;
import io.rookery.security.SecurityModule;
import java.util.List;
import java.util.Optional;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * Shows a running broker to monitoring and to the console's visitors. The HTTP listener opens before the broker starts,
 * and is given to it later. Without one, the module only serves what other brokers' consoles pass on.
 */
public final class ConsoleModule implements BrokerModule {
    private final BrokerMetrics metrics;
    private final SecurityModule security;
    private final MinimumIsrReader minimumIsrs;
    private final Supplier<Session> newSession;
    private @Nullable VisitorSessions sessions;
    private volatile boolean closed;

    /** The sessions are those that a client's connection gets. */
    public ConsoleModule(
            BrokerMetrics metrics,
            SecurityModule security,
            MinimumIsrReader minimumIsrs,
            Supplier<Session> newSession) {
        this.metrics = metrics;
        this.security = security;
        this.minimumIsrs = minimumIsrs;
        this.newSession = newSession;
    }

    public BrokerMetrics metrics() {
        return metrics;
    }

    @Override
    public List<Route> routes() {
        return List.of(Route.of(Api.VISITOR_ENVELOPE, VisitorEnvelopeRequest.class)
                .needsOnCluster(
                        AclOperation.CLUSTER_ACTION,
                        (request, error) -> new VisitorEnvelopeResponse(error.code(), error.message(), Bytes.EMPTY))
                .notAudited()
                .handledBy((caller, request) -> sessions().open(caller, request)));
    }

    @Override
    public void close() {
        closed = true;
    }

    public void showOn(HttpRoutes routes) {
        BrokerContext context = metrics.context();
        var queries = new BrokerQueries(
                context.otherBrokers(),
                context.metadata(),
                context.settings().interBrokerListener(),
                context.scheduler().lane("status"));
        routes.started(metrics, queries, minimumIsrs, new VisitorChannels(context, sessions(), security.audit()));
    }

    /** Empty if the listener cannot log anybody in. */
    Optional<HttpAuthenticator> authenticator(String listener) {
        return security.httpCredentials(listener)
                .map(credentials -> new HttpAuthenticator(
                        credentials,
                        security::mayDescribeClusterOverHttp,
                        security.audit(),
                        metrics.context().scheduler()));
    }

    private synchronized VisitorSessions sessions() {
        if (sessions == null) {
            sessions = new VisitorSessions(metrics.context(), newSession, () -> closed);
        }
        return sessions;
    }
}
