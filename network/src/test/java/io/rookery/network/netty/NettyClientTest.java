package io.rookery.network.netty;

import static io.rookery.network.Samples.FETCH_VERSION;
import static io.rookery.network.Samples.PRODUCE_VERSION;
import static io.rookery.network.Samples.bytes;
import static io.rookery.network.Samples.produce;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.netty.buffer.ByteBuf;
import io.rookery.network.ClientSecurity;
import io.rookery.network.Reply;
import io.rookery.network.Samples;
import io.rookery.network.ScriptedSession;
import io.rookery.protocol.Address;
import io.rookery.protocol.MalformedMessageException;
import io.rookery.protocol.Records;
import io.rookery.protocol.message.FetchRequest;
import io.rookery.protocol.message.ProduceResponse;
import io.rookery.protocol.message.RequestChannel;
import io.rookery.runtime.Stages;
import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.util.HexFormat;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionStage;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.params.ParameterizedClass;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;
import org.junit.jupiter.params.provider.ValueSource;

@ParameterizedClass
@MethodSource("io.rookery.network.netty.LoopbackBroker#socketKinds")
@Timeout(60)
class NettyClientTest {
    private static final int PATIENT_MILLIS = 30_000;

    private final LoopbackBroker broker;
    private final ScriptedSession session;
    private final RequestChannel channel;

    NettyClientTest(SocketKind sockets) {
        broker = new LoopbackBroker(sockets, 0);
        session = broker.session;
        channel = connect(broker.listener.port(), PATIENT_MILLIS);
    }

    @AfterEach
    void close() {
        broker.close();
    }

    @Test
    void requestsGoInOrderAndAreReleased() throws Exception {
        session.script =
                (call, request) -> Samples.produced(Samples.recordsOf(request).readableBytes());
        List<ByteBuf> records =
                IntStream.rangeClosed(1, 50).mapToObj(i -> bytes(i * 2000)).toList();

        var answers = Stages.all(records.stream()
                .map(each -> channel.send(produce(each), PRODUCE_VERSION))
                .toList());

        assertThat(answers.toCompletableFuture().get())
                .map(ProduceResponse::throttleTimeMs)
                .isEqualTo(IntStream.rangeClosed(1, 50).mapToObj(i -> i * 2000).toList());
        assertThat(session.handled)
                .allMatch(each ->
                        each.context().number() == each.context().header().correlationId());
        assertThat(session.handled.get(0).context().header().clientId()).isEqualTo("follower");
        LoopbackBroker.awaitThat(() -> records.stream().allMatch(each -> each.refCnt() == 0));
    }

    @Test
    void aLargeAnswerCompletesOnTheLoopWithSlicesOfItsFrame() throws Exception {
        var answer = channel.send(FetchRequest.DEFAULT, FETCH_VERSION).toCompletableFuture();
        var completer = answer.thenApply(response -> Thread.currentThread());
        broker.awaitHandled(1);

        session.answer(0, Samples.fetched(new Records.InBuffer(bytes(20_000_000)), new Records.InBuffer(bytes(9))));

        assertThat(completer.get())
                .isEqualTo(CompletableFuture.supplyAsync(Thread::currentThread, channel.loop())
                        .get());
        List<ByteBuf> records = Samples.recordsOf(answer.get());
        assertThat(records)
                .map(ByteBuf::nioBuffer)
                .containsExactly(bytes(20_000_000).nioBuffer(), bytes(9).nioBuffer());
        assertThat(records).allMatch(each -> each.isDirect() && each.refCnt() == 2);
        answer.get().release();
    }

    @Test
    void aHangUpFailsWhatIsAwaitedAndTheNextRequestConnectsAgain() throws Exception {
        var first = channel.send(produce(), PRODUCE_VERSION);
        var second = channel.send(produce(), PRODUCE_VERSION);
        broker.awaitHandled(2);

        session.answer(0, new Reply.HangUp("the test says so"));

        assertFails(first, "failed");
        assertFails(second, "failed");
        session.script = (call, request) -> Samples.produced(7);
        assertThat(channel.send(produce(), PRODUCE_VERSION)
                        .toCompletableFuture()
                        .get()
                        .throttleTimeMs())
                .isEqualTo(7);
    }

    @Test
    void aRefusalIsReportedAndTheRequestReleased() {
        broker.listener.close().toCompletableFuture().join();
        ByteBuf records = bytes(100_000);

        assertFails(channel.send(produce(records), PRODUCE_VERSION), "refused");

        LoopbackBroker.awaitThat(() -> records.refCnt() == 0);
    }

    @Test
    void silenceTimesOut() {
        assertFails(
                connect(broker.listener.port(), 50).send(FetchRequest.DEFAULT, FETCH_VERSION),
                "did not answer within 50 ms");
    }

    @ParameterizedTest
    @ValueSource(strings = {"000000050000006300", "000000050000000000", "ffffffff"})
    void aMalformedAnswerFailsTheRequest(String answer) throws IOException {
        try (var server = new ServerSocket(0, 1, InetAddress.getLoopbackAddress())) {
            var pending = connect(server.getLocalPort(), PATIENT_MILLIS).send(FetchRequest.DEFAULT, FETCH_VERSION);
            try (Socket accepted = server.accept()) {
                accepted.getOutputStream().write(HexFormat.of().parseHex(answer));

                assertThatThrownBy(pending.toCompletableFuture()::get)
                        .cause()
                        .isInstanceOf(IOException.class)
                        .hasCauseInstanceOf(MalformedMessageException.class);
            }
        }
    }

    @Test
    void nothingHangsOnceTheChannelOrTheTransportIsClosed() {
        var awaited = channel.send(FetchRequest.DEFAULT, FETCH_VERSION);
        var awaitedElsewhere =
                connect(broker.listener.port(), PATIENT_MILLIS).send(FetchRequest.DEFAULT, FETCH_VERSION);
        broker.awaitHandled(2);

        channel.close();
        assertFails(awaited, "closed");
        assertFails(channel.send(FetchRequest.DEFAULT, FETCH_VERSION), "closed");

        broker.transport.close();
        assertFails(awaitedElsewhere, "closed");
        assertFails(channel.send(FetchRequest.DEFAULT, FETCH_VERSION), "closed");
        assertFails(
                connect(broker.listener.port(), PATIENT_MILLIS).send(FetchRequest.DEFAULT, FETCH_VERSION), "closed");
    }

    private RequestChannel connect(int port, int timeoutMillis) {
        return broker.transport.connect(new Address("localhost", port), ClientSecurity.NONE, "follower", timeoutMillis);
    }

    private static void assertFails(CompletionStage<?> answer, String reason) {
        assertThatThrownBy(answer.toCompletableFuture()::get)
                .cause()
                .isInstanceOf(IOException.class)
                .hasMessageContaining(reason);
    }
}
