package io.rookery.network.login;

import static java.util.concurrent.CompletableFuture.completedFuture;

import io.netty.buffer.ByteBuf;
import io.rookery.network.ClientSecurity;
import io.rookery.network.pipeline.ClientPipeline;
import io.rookery.network.pipeline.ConnectionChannel;
import io.rookery.network.pipeline.ConnectionLoop;
import io.rookery.network.pipeline.Connector;
import io.rookery.network.sasl.ClientAuthenticator;
import io.rookery.network.sasl.LoginFailure;
import io.rookery.protocol.Bytes;
import io.rookery.protocol.ErrorCode;
import io.rookery.protocol.message.Message;
import io.rookery.protocol.message.Request;
import io.rookery.protocol.message.RequestHeader;
import io.rookery.protocol.message.Response;
import io.rookery.protocol.message.SaslAuthenticateRequest;
import io.rookery.protocol.message.SaslHandshakeRequest;
import io.rookery.runtime.Quoting;
import io.rookery.runtime.Stages;
import java.io.IOException;
import java.util.ArrayDeque;
import java.util.Objects;
import java.util.Queue;
import java.util.concurrent.CompletionStage;
import java.util.concurrent.Executor;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** Opens connections that log in before their first request, and again before the broker's session ends. */
public record LoginConnector(
        Connector connector,
        ClientSecurity.Login login,
        ClientPipeline.Target target,
        ConnectionLoop loop,
        Executor workers)
        implements Connector {
    // Kafka's clients number their logins from the same end, far from any other request.
    private static final int CORRELATION_ID = Integer.MAX_VALUE;
    private static final double RENEW_AT = 0.8;

    private record HeldRequest(RequestHeader header, Message message) {}

    @Override
    public ConnectionChannel connect(Receiver receiver) throws IOException {
        return new Connection(receiver);
    }

    private final class Connection implements ConnectionChannel, Receiver {
        private final Receiver receiver;
        private final ConnectionChannel channel;
        private final Queue<HeldRequest> held = new ArrayDeque<>();
        private Runnable onHeldSent = () -> {};
        private long renewAt = Long.MIN_VALUE;
        private boolean loggingIn;
        private boolean closed;
        /** Answers come in order, so those to the requests from before a login come before the login's. */
        private int answersOwed;

        private @Nullable Consumer<ByteBuf> onLoginAnswer;

        Connection(Receiver receiver) throws IOException {
            this.receiver = receiver;
            channel = connector.connect(this);
        }

        @Override
        public int write(RequestHeader header, Message message) {
            if (!loggingIn && loop.monotonicMillis() >= renewAt) {
                logIn();
            }
            if (loggingIn) {
                held.add(new HeldRequest(header, message));
                return 0;
            }
            int bytes = channel.write(header, message);
            answersOwed++;
            return bytes;
        }

        @Override
        public void flush(Runnable onSent) {
            if (loggingIn) {
                Runnable earlier = onHeldSent;
                onHeldSent = () -> {
                    earlier.run();
                    onSent.run();
                };
            } else {
                channel.flush(onSent);
            }
        }

        @Override
        public void setReading(boolean reading) {
            channel.setReading(reading);
        }

        @Override
        public void close() {
            closed = true;
            held.forEach(request -> request.message().release());
            held.clear();
            channel.close();
        }

        @Override
        public void receive(ByteBuf frame) {
            Consumer<ByteBuf> step = onLoginAnswer;
            if (answersOwed > 0 || step == null) {
                answersOwed--;
                receiver.receive(frame);
                return;
            }
            onLoginAnswer = null;
            runOrFail(() -> step.accept(frame));
            frame.release();
        }

        @Override
        public void broken(Throwable cause) {
            receiver.broken(cause);
        }

        private void logIn() {
            loggingIn = true;
            ask(new SaslHandshakeRequest(login.mechanism().toString()), answer -> {
                if (answer.errorCode() != ErrorCode.NONE) {
                    throw new LoginFailure(
                            answer.errorCode() + "; it offers " + Quoting.quote(String.join(",", answer.mechanisms())));
                }
                ClientAuthenticator authenticator =
                        login.authenticators().apply(target.address().host());
                answerChallenge(authenticator, authenticator.prepare(), Bytes.EMPTY, 0);
            });
        }

        private void answerChallenge(
                ClientAuthenticator authenticator, CompletionStage<?> ready, Bytes challenge, long sessionMillis) {
            long heardAt = loop.monotonicMillis();
            ready.thenApplyAsync(prepared -> authenticator.next(challenge), workers)
                    .whenCompleteAsync(
                            (token, failure) -> runOrFail(() -> {
                                if (failure != null) {
                                    throw new LoginFailure(
                                            String.valueOf(Stages.cause(failure).getMessage()));
                                } else if (token.isPresent()) {
                                    send(authenticator, token.get());
                                } else {
                                    loggedIn(
                                            sessionMillis > 0
                                                    ? heardAt + (long) (RENEW_AT * sessionMillis)
                                                    : Long.MAX_VALUE);
                                }
                            }),
                            loop);
        }

        private void send(ClientAuthenticator authenticator, Bytes token) {
            ask(new SaslAuthenticateRequest(token), answer -> {
                if (answer.errorCode() != ErrorCode.NONE) {
                    throw new LoginFailure(Quoting.quote(Objects.toString(
                            answer.errorMessage(), answer.errorCode().toString())));
                }
                answerChallenge(
                        authenticator,
                        completedFuture(null),
                        answer.authBytes(),
                        Math.min(answer.sessionLifetimeMs(), Long.MAX_VALUE / 2));
            });
        }

        private void loggedIn(long nextRenewal) {
            loggingIn = false;
            renewAt = nextRenewal;
            for (HeldRequest next = held.poll(); next != null; next = held.poll()) {
                channel.write(next.header(), next.message());
                answersOwed++;
            }
            channel.flush(onHeldSent);
            onHeldSent = () -> {};
        }

        private <R extends Response> void ask(Request<R> request, Consumer<R> onAnswer) {
            var header =
                    new RequestHeader(request.api(), request.api().maxVersion(), CORRELATION_ID, target.clientId());
            onLoginAnswer = frame -> onAnswer.accept(header.readResponse(request, frame));
            channel.write(header, request);
            channel.flush(() -> {});
        }

        private void runOrFail(Runnable step) {
            try {
                if (!closed) {
                    step.run();
                }
            } catch (RuntimeException failure) {
                receiver.broken(
                        new LoginFailure("the " + login.mechanism() + " login failed: " + failure.getMessage()));
            }
        }
    }
}
