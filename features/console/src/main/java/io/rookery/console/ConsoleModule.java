package io.rookery.console;

import io.rookery.api.BrokerContext;
import io.rookery.api.BrokerModule;
import io.rookery.console.http.HttpAuthenticator;
import io.rookery.console.http.HttpRoutes;
import io.rookery.console.metrics.BrokerMetrics;
import io.rookery.console.status.MinimumIsrReader;
import io.rookery.console.survey.BrokerQueries;
import io.rookery.security.SecurityModule;
import java.util.Optional;

/** Shows a running broker to monitoring. The HTTP listener opens before the broker starts, and is given to it later. */
public record ConsoleModule(BrokerMetrics metrics, SecurityModule security, MinimumIsrReader minimumIsrs)
        implements BrokerModule {
    public void showOn(HttpRoutes routes) {
        BrokerContext context = metrics.context();
        var queries = new BrokerQueries(
                context.otherBrokers(),
                context.metadata(),
                context.settings().interBrokerListener(),
                context.scheduler().lane("status"));
        routes.started(metrics, queries, minimumIsrs, context.environment());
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
}
