package io.rookery.network.login;

import static java.util.concurrent.CompletableFuture.completedFuture;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.netty.buffer.ByteBuf;
import io.netty.buffer.Unpooled;
import io.rookery.network.ClientSecurity;
import io.rookery.network.RawClient;
import io.rookery.network.Reply;
import io.rookery.network.Samples;
import io.rookery.network.ServerSecurity;
import io.rookery.network.netty.LoopbackBroker;
import io.rookery.network.netty.SocketKind;
import io.rookery.network.sasl.PasswordCheck;
import io.rookery.network.sasl.Plain;
import io.rookery.network.sasl.ServerAuthenticator;
import io.rookery.protocol.Address;
import io.rookery.protocol.Bytes;
import io.rookery.protocol.ErrorCode;
import io.rookery.protocol.Records;
import io.rookery.protocol.SaslMechanism;
import io.rookery.protocol.message.Api;
import io.rookery.protocol.message.ApiVersionsRequest;
import io.rookery.protocol.message.ProduceResponse;
import io.rookery.protocol.message.RequestChannel;
import io.rookery.protocol.message.RequestHeader;
import io.rookery.protocol.message.SaslAuthenticateRequest;
import io.rookery.protocol.message.SaslAuthenticateResponse;
import io.rookery.protocol.message.SaslHandshakeRequest;
import io.rookery.protocol.message.SaslHandshakeResponse;
import java.io.IOException;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionStage;
import java.util.concurrent.CopyOnWriteArrayList;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;

/** SASL on a loopback listener, as a client sees it. */
class SaslServerLoginTest {
    private static final int MAX_LOGIN_BYTES = 1000;
    private static final long PATIENT = 60_000;
    private static final SaslHandshakeRequest HANDSHAKE = new SaslHandshakeRequest("PLAIN");
    private static final Plain USERS = new Plain(PasswordCheck.of(Map.of("ann", "ann-secret", "bob", "bob-secret")));

    private final LoopbackBroker broker = new LoopbackBroker(SocketKind.best(), 0);
    private final List<String> failures = new CopyOnWriteArrayList<>();
    private final List<String> checkedOn = new CopyOnWriteArrayList<>();

    SaslServerLoginTest() {
        broker.session.answerProducesAtOnce();
    }

    @AfterEach
    void close() {
        broker.close();
    }

    @Test
    void aLoginNamesThePrincipalAndLiftsTheLimitOnFrames() throws IOException {
        try (var client = new RawClient(listen(0, PATIENT))) {
            assertThat(logIn(client, "ann", "ann-secret").errorCode()).isEqualTo(ErrorCode.NONE);
            client.send(Samples.produce(Samples.bytes(10 * MAX_LOGIN_BYTES)));
            client.receiveFrame();
        }

        assertThat(principals(1)).containsExactly("User:ann");
        assertThat(checkedOn).singleElement().asString().contains("-login-");
    }

    @Test
    void aWrongPasswordAndAnUnknownUserLookAlikeToTheClientAlone() throws IOException {
        int port = listen(0, PATIENT);
        try (var wrong = new RawClient(port);
                var unknown = new RawClient(port)) {
            SaslAuthenticateResponse refusal = logIn(wrong, "ann", "bob-secret");

            assertThat(refusal.errorCode()).isEqualTo(ErrorCode.SASL_AUTHENTICATION_FAILED);
            assertThat(logIn(unknown, "eve", "bob-secret")).isEqualTo(refusal);
            assertThat(wrong.isHungUp() && unknown.isHungUp()).isTrue();
        }
        assertThat(failures).containsExactly("PLAIN ann wrong password", "PLAIN eve unknown user");
    }

    @Test
    void beforeALoginThereIsNoOtherRequestNoLargeFrameAndNoPipelining() throws IOException {
        int port = listen(0, PATIENT);
        try (var early = new RawClient(port);
                var halfway = new RawClient(port);
                var large = new RawClient(port);
                var hasty = new RawClient(port)) {
            early.send(Samples.produce());
            halfway.send(HANDSHAKE);
            halfway.receive(HANDSHAKE);
            halfway.send(Samples.produce());
            large.sendBytes(Unpooled.copyInt(MAX_LOGIN_BYTES + 1));
            hasty.send(ApiVersionsRequest.DEFAULT, HANDSHAKE, HANDSHAKE, HANDSHAKE);

            for (RawClient client : List.of(early, halfway, large, hasty)) {
                assertThat(client.isHungUp()).isTrue();
            }
        }
        assertThat(broker.session.handled)
                .allMatch(handled -> handled.context().header().api() == Api.API_VERSIONS);
    }

    @Test
    void aClientThatDoesNotLogInMeetsTheDeadline() throws IOException {
        try (var client = new RawClient(listen(0, 50))) {
            assertThat(client.isHungUp()).isTrue();
        }
    }

    @Test
    void loginsOnOneListenerDoNotHoldUpThoseOnAnother() throws IOException {
        var begun = new CompletableFuture<Void>();
        var stuck = new CompletableFuture<ServerAuthenticator.Step>();
        ServerAuthenticator slow = token -> {
            begun.complete(null);
            return stuck.join();
        };
        try (var crowd = new RawClient(listen(slow, 0, PATIENT));
                var other = new RawClient(listen(0, PATIENT))) {
            crowd.send(HANDSHAKE, new SaslAuthenticateRequest(Bytes.EMPTY));
            LoopbackBroker.awaitThat(begun::isDone);

            assertThat(logIn(other, "ann", "ann-secret").errorCode()).isEqualTo(ErrorCode.NONE);
        } finally {
            stuck.cancel(false);
        }
    }

    @Test
    void aLoginThatWaitsForAFetchHoldsNoThreadAndGoesOnAmongTheLogins() throws IOException {
        var asked = new CompletableFuture<Void>();
        var fetched = new CompletableFuture<Void>();
        var fetching = new ServerAuthenticator() {
            @Override
            public CompletionStage<?> prepare(Bytes token) {
                return asked.complete(null) ? fetched : completedFuture(null);
            }

            @Override
            public Step next(Bytes token) {
                checkedOn.add(Thread.currentThread().getName());
                return USERS.next(token);
            }
        };
        int port = listen(fetching, 0, PATIENT);
        try (var first = new RawClient(port);
                var second = new RawClient(port)) {
            var request = new SaslAuthenticateRequest(token("ann", "ann-secret"));
            first.send(HANDSHAKE);
            first.receive(HANDSHAKE);
            first.send(request);
            LoopbackBroker.awaitThat(asked::isDone);

            assertThat(logIn(second, "bob", "bob-secret").errorCode()).isEqualTo(ErrorCode.NONE);
            fetched.complete(null);

            assertThat(first.receive(request).errorCode()).isEqualTo(ErrorCode.NONE);
        }
        assertThat(checkedOn).hasSize(2).allMatch(thread -> thread.contains("-login-"));
    }

    @Test
    void aMechanismThatIsNotEnabledIsAnsweredWithThoseThatAre() throws IOException {
        try (var client = new RawClient(listen(0, PATIENT))) {
            client.send(new SaslHandshakeRequest("OAUTHBEARER"));

            assertThat(client.receive(HANDSHAKE))
                    .isEqualTo(new SaslHandshakeResponse(ErrorCode.UNSUPPORTED_SASL_MECHANISM, List.of("PLAIN")));
            assertThat(client.isHungUp()).isTrue();
        }
    }

    @Test
    void afterTheOldHandshakeTokensTravelBare() throws IOException {
        int port = listen(0, PATIENT);
        try (var client = bare(port, token("ann", "ann-secret"));
                var wrong = bare(port, token("ann", "wrong"));
                var empty = bare(port, Bytes.EMPTY)) {
            assertThat(client.receiveFrame().readableBytes()).isZero();
            client.send(Samples.produce());
            client.receiveFrame();

            assertThat(wrong.isHungUp() && empty.isHungUp()).isTrue();
        }
        assertThat(principals(1)).containsExactly("User:ann");
        assertThat(failures).containsExactlyInAnyOrder("PLAIN ann wrong password", "PLAIN  the token is malformed");
    }

    @Test
    void aLoginIsRenewedOnlyAsTheSameUser() throws IOException {
        try (var client = new RawClient(listen(PATIENT, PATIENT))) {
            assertThat(logIn(client, "ann", "ann-secret").sessionLifetimeMs()).isEqualTo(PATIENT);
            assertThat(logIn(client, "ann", "ann-secret").errorCode()).isEqualTo(ErrorCode.NONE);
            assertThat(logIn(client, "bob", "bob-secret").errorCode()).isEqualTo(ErrorCode.SASL_AUTHENTICATION_FAILED);
            assertThat(client.isHungUp()).isTrue();
        }
    }

    @Test
    void aLoginThatIsNotRenewedEnds() throws IOException {
        try (var client = new RawClient(listen(20, PATIENT))) {
            logIn(client, "ann", "ann-secret");

            assertThatThrownBy(() -> {
                        for (int request = 0; request < 1_000_000; request++) {
                            client.send(Samples.produce());
                            client.receiveFrame();
                        }
                    })
                    .isInstanceOf(IOException.class);
        }
        broker.awaitClosed(true);
    }

    @Test
    void aBrokerRenewsItsLoginBehindARequestThatWaits() {
        // This end is played by the script, so that nothing expires however slow the machine is.
        broker.session.script = (call, request) -> switch (request.api()) {
            case SASL_HANDSHAKE -> new Reply.Answer(SaslHandshakeResponse.DEFAULT);
            case SASL_AUTHENTICATE ->
                new Reply.Answer(new SaslAuthenticateResponse(ErrorCode.NONE, null, Bytes.EMPTY, 1));
            default -> call.number() == 2 ? null : Samples.produced(8);
        };
        RequestChannel channel = connect(broker.listener.port(), "ann-secret");
        CompletableFuture<ProduceResponse> waiting = produce(channel);
        broker.awaitHandled(3);
        CompletableFuture<ProduceResponse> behind = produce(channel);

        broker.session.answer(2, Samples.produced(7));

        assertThat(waiting.join().throttleTimeMs()).isEqualTo(7);
        assertThat(behind.join().throttleTimeMs()).isEqualTo(8);
        broker.awaitHandled(6);
        assertThat(broker.session.handled.subList(3, 6))
                .extracting(handled -> handled.context().header().api())
                .containsExactly(Api.SASL_HANDSHAKE, Api.SASL_AUTHENTICATE, Api.PRODUCE);
    }

    @Test
    void aBrokerSaysWhyItsLoginFailed() {
        assertThatThrownBy(() ->
                        produce(connect(listen(0, PATIENT), "wrong-secret")).join())
                .hasCauseInstanceOf(IOException.class)
                .hasMessageContaining("the PLAIN login failed: 'Authentication failed")
                .hasMessageNotContaining("wrong-secret");
    }

    private int listen(long sessionMillis, long timeoutMillis) {
        ServerAuthenticator noting = token -> {
            checkedOn.add(Thread.currentThread().getName());
            return USERS.next(token);
        };
        return listen(noting, sessionMillis, timeoutMillis);
    }

    private int listen(ServerAuthenticator server, long sessionMillis, long timeoutMillis) {
        var logins = new ServerSecurity.Logins(
                Map.of(SaslMechanism.PLAIN, new ServerSecurity.Offer(() -> server, sessionMillis)), MAX_LOGIN_BYTES, 1);
        return broker.listen(new ServerSecurity(
                Optional.empty(),
                Optional.of(logins),
                timeoutMillis,
                (peer, mechanism, failure) ->
                        failures.add(mechanism + " " + failure.user() + " " + failure.getMessage())));
    }

    private RequestChannel connect(int port, String password) {
        var login = new ClientSecurity.Login(SaslMechanism.PLAIN, host -> Plain.client("ann", password));
        return broker.transport.connect(
                new Address("127.0.0.1", port),
                new ClientSecurity(Optional.empty(), Optional.of(login)),
                "peer",
                30_000);
    }

    private List<String> principals(int count) {
        broker.awaitHandled(count);
        return broker.session.handled.stream()
                .map(handled -> handled.context().principal().toString())
                .toList();
    }

    private static CompletableFuture<ProduceResponse> produce(RequestChannel channel) {
        return channel.send(Samples.produce(), Samples.PRODUCE_VERSION).toCompletableFuture();
    }

    private static SaslAuthenticateResponse logIn(RawClient client, String user, String password) throws IOException {
        client.send(HANDSHAKE);
        client.receive(HANDSHAKE);
        var request = new SaslAuthenticateRequest(token(user, password));
        client.send(request);
        return client.receive(request);
    }

    private static RawClient bare(int port, Bytes token) throws IOException {
        var client = new RawClient(port);
        ByteBuf frame = Unpooled.buffer();
        new RequestHeader(Api.SASL_HANDSHAKE, 0, 0, "old").writeRequest(HANDSHAKE, frame, Records::copyTo);
        client.sendBytes(Samples.prefixed(frame));
        client.receiveFrame();
        client.sendBytes(Samples.prefixed(token.asBuffer()));
        return client;
    }

    private static Bytes token(String user, String password) {
        return Plain.client(user, password).next(Bytes.EMPTY).orElseThrow();
    }
}
