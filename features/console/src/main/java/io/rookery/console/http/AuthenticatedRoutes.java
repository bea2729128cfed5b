package io.rookery.console.http;

import static java.util.concurrent.CompletableFuture.completedFuture;

import io.rookery.network.http.HttpCall;
import io.rookery.network.http.HttpHandler;
import io.rookery.network.http.HttpHandler.Page;
import java.util.Optional;
import java.util.concurrent.CompletionStage;

/** Puts a login before the routes that name topics and groups, unless they are open. */
public final class AuthenticatedRoutes implements HttpHandler {
    private final HttpRoutes site;
    private volatile OpenRoutes open;
    private volatile Optional<HttpAuthenticator> authenticator = Optional.empty();
    private volatile Page withoutAuthenticator = Page.text(503, "This broker is starting.");

    public AuthenticatedRoutes(HttpRoutes site, OpenRoutes open) {
        this.site = site;
        this.open = open;
    }

    public void open(OpenRoutes routes) {
        open = routes;
    }

    /** Call it once the broker knows its users and ACLs, and when its listeners change; with nobody, if no listener can lend its logins. */
    public void started(Optional<HttpAuthenticator> keeper) {
        authenticator = keeper;
        if (keeper.isEmpty()) {
            withoutAuthenticator = Page.text(
                    403,
                    "This cluster is secured, and no listener has a login that works over HTTPS."
                            + " See rookery.http.login.listener and rookery.http.open.");
        }
    }

    @Override
    public Optional<Tls> tls() {
        return authenticator.map(HttpAuthenticator::tls);
    }

    @Override
    public CompletionStage<Page> get(HttpCall visit) {
        if (isOpen(visit.path())) {
            return site.get(visit.path());
        }
        return authenticator
                .map(keeper -> keeper.refusal(visit))
                .orElse(completedFuture(Optional.of(withoutAuthenticator)))
                .thenCompose(refusal -> refusal.isPresent() ? completedFuture(refusal.get()) : site.get(visit.path()));
    }

    private boolean isOpen(String path) {
        return open == OpenRoutes.ALL
                || path.startsWith("/health/")
                || (open == OpenRoutes.METRICS && path.equals("/metrics"));
    }
}
