package io.rookery.console.http;

import static java.util.concurrent.CompletableFuture.completedFuture;

import io.rookery.network.Peer;
import io.rookery.network.http.HttpCall;
import io.rookery.network.http.HttpHandler;
import io.rookery.network.http.HttpHandler.Page;
import io.rookery.network.sasl.LoginFailure;
import io.rookery.runtime.Scheduler;
import io.rookery.runtime.Stages;
import io.rookery.security.audit.AuditLog;
import io.rookery.security.login.HttpCredentials;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionStage;
import java.util.concurrent.Executor;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.BiFunction;
import java.util.function.BiPredicate;
import java.util.function.Function;

/** Decides whether a client has logged in, and may see the cluster. */
public final class HttpAuthenticator {
    static final int MAX_WAITING = 32;

    private static final Page NEEDS_TLS =
            Page.text(403, "This cluster is secured. Use https:// on this port, and log in.");
    private static final Page NEEDS_CERTIFICATE =
            Page.text(403, "Show a client certificate that ssl.principal.mapping.rules knows.");
    private static final Page NEEDS_PASSWORD =
            Page.text(401, "Log in with the name and password of a user, or with an OAuth token.");
    private static final Page NEEDS_RIGHT = Page.text(403, "This user needs an ACL to describe the cluster.");
    private static final Page BUSY = Page.text(429, "Too many logins are waiting. Try again.");

    private final HttpCredentials logins;
    private final BiFunction<Peer, String, CompletionStage<Boolean>> mayLook;
    private final AuditLog audit;
    private final Scheduler scheduler;
    // Neither the listener's thread nor a health check's handshake waits for a hash.
    private final Executor hashing;
    private final Executor handshakes;
    private final AtomicInteger waiting = new AtomicInteger();

    /** The function is asked about a user who has logged in. */
    public HttpAuthenticator(
            HttpCredentials logins,
            BiFunction<Peer, String, CompletionStage<Boolean>> mayLook,
            AuditLog audit,
            Scheduler scheduler) {
        this.logins = logins;
        this.mayLook = mayLook;
        this.audit = audit;
        this.scheduler = scheduler;
        hashing = scheduler.lane("http-login");
        handshakes = scheduler.lane("http-tls");
    }

    HttpHandler.Tls tls() {
        return new HttpHandler.Tls(logins.tls().get(), handshakes);
    }

    /** The function gets the name of a user who has logged in, and who may describe the cluster if that is needed. */
    CompletionStage<Page> admit(HttpCall visit, boolean needsRight, Function<String, CompletionStage<Page>> site) {
        Function<String, CompletionStage<Page>> admitted = user -> needsRight
                ? mayLook.apply(visit.peer(), user)
                        .thenComposeAsync(
                                allowed -> allowed ? site.apply(user) : refuse(NEEDS_RIGHT),
                                visit.peer().loop())
                : site.apply(user);
        if (!visit.encrypted()) {
            return refuse(NEEDS_TLS);
        }
        if (logins.passwords().isEmpty()) {
            return visit.subject().flatMap(logins.subjects()).map(admitted).orElse(refuse(NEEDS_CERTIFICATE));
        }
        return visit.password()
                .map(password ->
                        logIn(visit.peer(), password, logins.passwords().get(), admitted))
                .orElse(refuse(NEEDS_PASSWORD));
    }

    private CompletionStage<Page> logIn(
            Peer peer,
            HttpCall.Password password,
            BiPredicate<String, String> passwords,
            Function<String, CompletionStage<Page>> admitted) {
        if (password.isToken()) {
            // It is not counted among the waiting, or a few tokens with unknown keys would keep everybody out.
            return logins.userOfToken(password.secret(), hashing)
                    .handle((user, failure) -> failure == null
                            ? admitted.apply(user)
                            : fail(peer, "Bearer", (LoginFailure) Stages.cause(failure)))
                    .thenCompose(outcome -> outcome);
        }
        if (waiting.incrementAndGet() > MAX_WAITING) {
            waiting.decrementAndGet();
            return refuse(BUSY);
        }
        return CompletableFuture.supplyAsync(() -> passwords.test(password.user(), password.secret()), hashing)
                .whenComplete((accepted, failure) -> waiting.decrementAndGet())
                .thenCompose(accepted -> accepted
                        ? admitted.apply(password.user())
                        : fail(peer, "Basic", new LoginFailure(password.user(), "unknown user or wrong password")));
    }

    private CompletionStage<Page> fail(Peer peer, String scheme, LoginFailure failure) {
        audit.loginFailed(peer, scheme, failure.user(), String.valueOf(failure.getMessage()));
        var refusal = new CompletableFuture<Page>();
        scheduler.after(logins.failureDelayMillis(), () -> refusal.complete(NEEDS_PASSWORD));
        return refusal;
    }

    private static CompletionStage<Page> refuse(Page page) {
        return completedFuture(page);
    }
}
