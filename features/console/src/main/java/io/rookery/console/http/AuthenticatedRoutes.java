package io.rookery.console.http;

import static java.util.concurrent.CompletableFuture.completedFuture;

import io.rookery.console.route.ConsoleMode;
import io.rookery.console.visitor.Visitor;
import io.rookery.network.http.HttpCall;
import io.rookery.network.http.HttpHandler;
import io.rookery.network.http.HttpHandler.Page;
import io.rookery.protocol.Principal;
import java.util.Optional;
import java.util.concurrent.CompletionStage;

/** Turns other sites away, and on a secured broker puts a login before the routes that are not open. */
public final class AuthenticatedRoutes implements HttpHandler {
    private final HttpRoutes site;
    private volatile HttpPolicy policy;
    private volatile Optional<HttpAuthenticator> authenticator = Optional.empty();
    private volatile Page withoutAuthenticator = Page.text(503, "This broker is starting.");

    public AuthenticatedRoutes(HttpRoutes site, HttpPolicy policy) {
        this.site = site;
        this.policy = policy;
    }

    public void follow(HttpPolicy changed) {
        policy = changed;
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
    public CompletionStage<Page> answer(HttpCall call) {
        HttpPolicy now = policy;
        Optional<Page> refusal = CrossSiteCheck.refusal(call, now);
        if (refusal.isPresent()) {
            return completedFuture(refusal.get());
        }
        if (!now.secured()) {
            return serve(call, Principal.ANONYMOUS);
        }
        if (isOpen(call, now)) {
            return site.answer(call, Optional.empty());
        }
        return authenticator
                .map(keeper ->
                        keeper.admit(call, showsWholeCluster(call, now), user -> serve(call, Principal.user(user))))
                .orElse(completedFuture(withoutAuthenticator));
    }

    private CompletionStage<Page> serve(HttpCall call, Principal principal) {
        return site.answer(call, Optional.of(new Visitor(principal, call.peer().host())));
    }

    /** No setting opens the console's views and actions, which would be a way around the listeners' logins. */
    private static boolean isOpen(HttpCall call, HttpPolicy policy) {
        String path = call.path();
        if (path.startsWith("/health/")) {
            return true;
        }
        if (path.equals(HttpRoutes.METRICS)) {
            return policy.open() != OpenRoutes.HEALTH;
        }
        if (policy.open() != OpenRoutes.ALL) {
            return false;
        }
        if (path.equals(ConsoleApi.SESSION)) {
            return policy.console() == ConsoleMode.STATUS
                    || !call.encrypted()
                    || (call.password().isEmpty() && call.subject().isEmpty());
        }
        return !path.startsWith(ConsoleApi.PREFIX) && !path.equals(HttpRoutes.LOGIN);
    }

    /** These are gathered with the broker's own rights. */
    private static boolean showsWholeCluster(HttpCall call, HttpPolicy policy) {
        return policy.console() == ConsoleMode.STATUS
                || call.path().equals(HttpRoutes.METRICS)
                || call.path().equals(HttpRoutes.REPORT);
    }
}
