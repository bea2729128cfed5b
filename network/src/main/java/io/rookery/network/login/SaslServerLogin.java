package io.rookery.network.login;

import static java.util.Objects.requireNonNull;
import static java.util.concurrent.CompletableFuture.completedFuture;

import io.rookery.network.Reply;
import io.rookery.network.ServerSecurity;
import io.rookery.network.pipeline.ConnectionLoop;
import io.rookery.network.sasl.Admission;
import io.rookery.network.sasl.LoginFailure;
import io.rookery.network.sasl.ServerAuthenticator;
import io.rookery.protocol.Bytes;
import io.rookery.protocol.ErrorCode;
import io.rookery.protocol.Principal;
import io.rookery.protocol.SaslMechanism;
import io.rookery.protocol.message.Response;
import io.rookery.protocol.message.SaslAuthenticateRequest;
import io.rookery.protocol.message.SaslAuthenticateResponse;
import io.rookery.protocol.message.SaslHandshakeRequest;
import io.rookery.protocol.message.SaslHandshakeResponse;
import io.rookery.runtime.Stages;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionStage;
import java.util.concurrent.Executor;
import org.jspecify.annotations.Nullable;

/** The SASL exchanges of one accepted connection: the first, and those that renew it. It lives on the peer's loop. */
final class SaslServerLogin {
    /** Hears how each exchange goes. */
    interface Observer {
        void begun();

        void succeeded(SaslMechanism mechanism, Admission admission, long sessionMillis);

        void failed(String mechanism, LoginFailure failure);
    }

    /**
     * An exchange that has begun.
     *
     * @param bare whether its tokens travel without a request around them, as after a handshake in version 0
     */
    private record Attempt(
            SaslMechanism mechanism, ServerAuthenticator authenticator, long sessionMillis, boolean bare) {}

    private record Authenticated(SaslMechanism mechanism, Principal principal) {}

    private final ServerSecurity.Logins logins;
    private final ConnectionLoop loop;
    private final Executor workers;
    private final AuthenticatingSession.ConnectionControl control;
    private final Observer observer;
    private @Nullable Attempt attempt;
    private @Nullable Authenticated authenticated;
    private Runnable endDeletionWatch = () -> {};
    private boolean checking;
    private boolean failureReported;
    private volatile boolean over;

    SaslServerLogin(
            ServerSecurity.Logins logins,
            ConnectionLoop loop,
            Executor workers,
            AuthenticatingSession.ConnectionControl control,
            Observer observer) {
        this.logins = logins;
        this.loop = loop;
        this.workers = workers;
        this.control = control;
        this.observer = observer;
        control.limitFrames(logins.maxFrameBytes(), false);
    }

    /** Also after a failure, so that nothing is served between that and the close. */
    boolean isUnderWay() {
        return attempt != null || over;
    }

    boolean takesBareTokens() {
        return attempt != null && attempt.bare();
    }

    void abandon() {
        over = true;
        endDeletionWatch.run();
    }

    CompletionStage<Reply> handshake(SaslHandshakeRequest request, int version) {
        List<String> offered = logins.offers().keySet().stream()
                .sorted()
                .map(SaslMechanism::toString)
                .toList();
        if (isUnderWay() || (authenticated != null && version == 0)) {
            return refuse(
                    request.mechanism(),
                    new LoginFailure("the handshake is out of turn"),
                    new SaslHandshakeResponse(ErrorCode.ILLEGAL_SASL_STATE, offered));
        }
        SaslMechanism mechanism = SaslMechanism.named(request.mechanism()).orElse(null);
        ServerSecurity.Offer offer = mechanism == null ? null : logins.offers().get(mechanism);
        if (mechanism == null || offer == null || (authenticated != null && authenticated.mechanism() != mechanism)) {
            return refuse(
                    request.mechanism(),
                    new LoginFailure(
                            offer == null ? "the mechanism is not enabled" : "it first used another mechanism"),
                    new SaslHandshakeResponse(ErrorCode.UNSUPPORTED_SASL_MECHANISM, offered));
        }
        attempt = new Attempt(mechanism, offer.authenticators().get(), offer.sessionMillis(), version == 0);
        if (version == 0) {
            control.limitFrames(logins.maxFrameBytes(), true);
        }
        observer.begun();
        return completedFuture(new Reply.Answer(new SaslHandshakeResponse(ErrorCode.NONE, offered)));
    }

    CompletionStage<Reply> authenticate(SaslAuthenticateRequest request) {
        Attempt current = attempt;
        if (current == null || current.bare() || over) {
            return refuse(
                    "",
                    new LoginFailure("a token came before a handshake"),
                    new SaslAuthenticateResponse(
                            ErrorCode.ILLEGAL_SASL_STATE, "Send a SaslHandshake request first.", Bytes.EMPTY, 0));
        }
        return check(current, request.authBytes())
                .<Reply>thenApply(step -> new Reply.Answer(new SaslAuthenticateResponse(
                        ErrorCode.NONE,
                        null,
                        step.challenge().orElse(Bytes.EMPTY),
                        step.admission()
                                .map(admitted -> admitted.sessionMillis(current.sessionMillis()))
                                .orElse(0L))))
                .exceptionallyCompose(failure -> refuse(
                        current.mechanism().toString(),
                        asRefusal(failure),
                        new SaslAuthenticateResponse(
                                ErrorCode.SASL_AUTHENTICATION_FAILED,
                                "Authentication failed: invalid credentials with SASL mechanism " + current.mechanism(),
                                Bytes.EMPTY,
                                0)));
    }

    void bareToken(Bytes token) {
        Attempt current = requireNonNull(attempt);
        if (checking || over) {
            control.close("it did not wait for the answers to its login");
            return;
        }
        check(current, token).whenComplete((step, failure) -> {
            if (failure == null) {
                step.challenge().ifPresent(control::sendBare);
            } else {
                fail(current.mechanism().toString(), asRefusal(failure), () -> {});
            }
        });
    }

    /** The stage completes on the loop, and not before this returns. */
    private CompletionStage<ServerAuthenticator.Step> check(Attempt current, Bytes token) {
        checking = true;
        return CompletableFuture.supplyAsync(() -> step(current, token), workers)
                .thenCompose(step -> step)
                .whenCompleteAsync(
                        (step, failure) -> {
                            checking = false;
                            if (failure == null && !over) {
                                // Now, since the client need not answer the challenge that goes with a refusal.
                                step.refusal()
                                        .ifPresent(refusal ->
                                                report(current.mechanism().toString(), refusal));
                                step.admission().ifPresent(admission -> finish(current, admission));
                            }
                        },
                        loop);
    }

    private CompletionStage<ServerAuthenticator.Step> step(Attempt current, Bytes token) {
        requireClient();
        CompletableFuture<?> prepared = current.authenticator().prepare(token).toCompletableFuture();
        // Most steps fetch nothing, and need not queue a second time.
        Executor executor = prepared.isDone() ? Runnable::run : workers;
        return prepared.thenApplyAsync(
                ready -> {
                    requireClient();
                    return current.authenticator().next(token);
                },
                executor);
    }

    // In a storm of logins, no time goes to those whose clients have given up.
    private void requireClient() {
        if (over) {
            throw new LoginFailure("the client has left");
        }
    }

    private void finish(Attempt current, Admission admission) {
        Principal principal = admission.principal();
        if (authenticated != null && !authenticated.principal().equals(principal)) {
            throw new LoginFailure(principal.name(), "it first logged in as another user");
        }
        // A renewal may use another credential of the same user.
        endDeletionWatch.run();
        endDeletionWatch = admission.revocation().watch(() -> loop.execute(this::closeForDeletion));
        authenticated = new Authenticated(current.mechanism(), principal);
        attempt = null;
        control.limitFrames(Integer.MAX_VALUE, false);
        observer.succeeded(current.mechanism(), admission, admission.sessionMillis(current.sessionMillis()));
    }

    private void report(String mechanism, LoginFailure failure) {
        if (!failureReported) {
            failureReported = true;
            observer.failed(mechanism, failure);
        }
    }

    private void closeForDeletion() {
        if (!over) {
            over = true;
            control.close("its user has been deleted, or its delegation token has ended");
        }
    }

    private CompletionStage<Reply> refuse(String mechanism, LoginFailure failure, Response response) {
        var reply = new CompletableFuture<Reply>();
        fail(mechanism, failure, () -> reply.complete(new Reply.Answer(response)));
        return reply;
    }

    private void fail(String mechanism, LoginFailure failure, Runnable sendRefusal) {
        if (!over) {
            over = true;
            report(mechanism, failure);
        }
        loop.after(logins.failureDelayMillis(), () -> {
            sendRefusal.run();
            // The refusal is written by a task, which this one follows.
            loop.execute(() -> control.close("its login failed"));
        });
    }

    // The message of any other failure might hold part of a token.
    private static LoginFailure asRefusal(Throwable failure) {
        Throwable cause = Stages.cause(failure);
        return cause instanceof LoginFailure refusal
                ? refusal
                : new LoginFailure(cause.getClass().getName());
    }
}
