package io.rookery.network.login;

import static java.util.concurrent.CompletableFuture.completedFuture;

import io.netty.buffer.ByteBuf;
import io.netty.buffer.ByteBufUtil;
import io.rookery.network.LoginDetails;
import io.rookery.network.LoginKind;
import io.rookery.network.Peer;
import io.rookery.network.Reply;
import io.rookery.network.RequestContext;
import io.rookery.network.ServerSecurity;
import io.rookery.network.Session;
import io.rookery.network.pipeline.ConnectionLoop;
import io.rookery.network.sasl.Admission;
import io.rookery.network.sasl.LoginFailure;
import io.rookery.protocol.Bytes;
import io.rookery.protocol.Principal;
import io.rookery.protocol.SaslMechanism;
import io.rookery.protocol.message.Api;
import io.rookery.protocol.message.Request;
import io.rookery.protocol.message.SaslAuthenticateRequest;
import io.rookery.protocol.message.SaslHandshakeRequest;
import io.rookery.runtime.Quoting;
import io.rookery.runtime.Timer;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.CompletionStage;
import java.util.concurrent.Executor;
import javax.net.ssl.SSLSession;
import org.jspecify.annotations.Nullable;

/**
 * Stands between a secured connection and its session. It lets only a login through until that has succeeded, and then
 * names the principal of each request. It lives on the peer's loop.
 */
public final class AuthenticatingSession implements Session {
    private static final int MAX_WAITING_BEFORE_LOGIN = 2;

    /** What a login may do to its connection. */
    public interface ConnectionControl {
        /** Sets what frames are taken from now on. Bare tokens may be empty, which no request is. */
        void limitFrames(int maxBytes, boolean bare);

        void sendBare(Bytes token);

        void close(String reason);
    }

    private final ServerSecurity security;
    private final Peer peer;
    private final ConnectionLoop loop;
    private final Session session;
    private final ConnectionControl control;
    private final @Nullable SaslServerLogin login;
    private @Nullable Principal principal;
    private Optional<SSLSession> tls = Optional.empty();
    private LoginKind kind = LoginKind.NONE;
    private long expiresAt = Long.MAX_VALUE;
    private int waiting;
    private Timer deadline = Timer.NONE;

    public AuthenticatingSession(
            ServerSecurity security,
            Peer peer,
            ConnectionLoop loop,
            Executor workers,
            Session session,
            ConnectionControl control) {
        this.security = security;
        this.peer = peer;
        this.loop = loop;
        this.session = session;
        this.control = control;
        login = security.logins()
                .map(logins -> new SaslServerLogin(logins, loop, workers, control, new LoginObserver()))
                .orElse(null);
        armDeadline();
    }

    /** The TLS handshake is over. The subject is that of the client's certificate, if it showed one. */
    public void encrypted(SSLSession tlsSession, Optional<String> subject) {
        tls = Optional.of(tlsSession);
        if (login != null) {
            return;
        }
        Optional<Principal> named = subject.isEmpty()
                ? Optional.of(Principal.ANONYMOUS)
                : subject.flatMap(security.tls().orElseThrow().users()).map(Principal::user);
        if (named.isPresent()) {
            admit(
                    named.get().with(new LoginDetails(tls, Optional.empty(), Map.of())),
                    named.get().equals(Principal.ANONYMOUS) ? LoginKind.NONE : LoginKind.OWN_CREDENTIALS);
        } else {
            handshakeFailed(new LoginFailure(subject.orElseThrow(), "no rule in ssl.principal.mapping.rules fits"));
        }
    }

    public void handshakeFailed(LoginFailure failure) {
        security.failures().refused(peer, "TLS", failure);
        control.close("its TLS handshake failed: " + Quoting.quote(String.valueOf(failure.getMessage())));
    }

    /** Sees each frame as it arrives, before it is decoded. If the answer is false, this session has taken it over. */
    public boolean passes(ByteBuf frame) {
        if (login != null && login.takesBareTokens()) {
            login.bareToken(Bytes.wrap(ByteBufUtil.getBytes(frame)));
        } else {
            String objection =
                    objection(frame.readableBytes() < Short.BYTES ? -1 : frame.getShort(frame.readerIndex()));
            if (objection == null) {
                waiting++;
                return true;
            }
            control.close(objection);
        }
        frame.release();
        return false;
    }

    private @Nullable String objection(int apiKey) {
        boolean logsIn = apiKey == Api.SASL_HANDSHAKE.key() || apiKey == Api.SASL_AUTHENTICATE.key();
        if (principal != null) {
            return logsIn || expiresAt == Long.MAX_VALUE || loop.monotonicMillis() < expiresAt
                    ? null
                    : "it did not log in again before its token expired or connections.max.reauth.ms passed";
        }
        if (!logsIn && apiKey != Api.API_VERSIONS.key()) {
            return "it sent a request before it had logged in. Check the client's security.protocol";
        }
        return waiting < MAX_WAITING_BEFORE_LOGIN ? null : "it did not wait for the answers to its login";
    }

    @Override
    public CompletionStage<Reply> handle(RequestContext context, Request<?> request) {
        waiting--;
        if (login != null) {
            if (request instanceof SaslHandshakeRequest handshake) {
                return login.handshake(handshake, context.version());
            }
            if (request instanceof SaslAuthenticateRequest authenticate) {
                return login.authenticate(authenticate);
            }
            if (login.isUnderWay()) {
                request.release();
                return completedFuture(new Reply.HangUp("it sent " + request.api() + " in the middle of a login"));
            }
        }
        return session.handle(principal == null ? context : context.by(principal, kind), request);
    }

    @Override
    public void endWaits(boolean peerClosed) {
        session.endWaits(peerClosed);
    }

    @Override
    public void closed(boolean aborted) {
        deadline.cancel();
        if (login != null) {
            login.abandon();
        }
        session.closed(aborted);
    }

    private void admit(Principal known, LoginKind how) {
        kind = how;
        principal = known;
        deadline.cancel();
    }

    private void armDeadline() {
        deadline = loop.after(
                security.timeoutMillis(),
                () -> control.close(
                        "it has not logged in within %d ms. Check the client's security.protocol, or raise rookery.login.timeout.ms"
                                .formatted(security.timeoutMillis())));
    }

    private final class LoginObserver implements SaslServerLogin.Observer {
        @Override
        public void begun() {
            if (principal != null) {
                armDeadline();
            }
        }

        @Override
        public void succeeded(SaslMechanism mechanism, Admission admission, long sessionMillis) {
            admit(
                    admission.principal().with(new LoginDetails(tls, Optional.of(mechanism), admission.negotiated())),
                    admission.delegated() ? LoginKind.DELEGATION_TOKEN : LoginKind.OWN_CREDENTIALS);
            expiresAt = sessionMillis > 0
                    ? loop.monotonicMillis() + Math.min(sessionMillis, Long.MAX_VALUE / 2)
                    : Long.MAX_VALUE;
        }

        @Override
        public void failed(String mechanism, LoginFailure failure) {
            security.failures().refused(peer, mechanism, failure);
        }
    }
}
