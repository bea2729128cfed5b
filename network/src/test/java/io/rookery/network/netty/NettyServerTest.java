package io.rookery.network.netty;

import static io.rookery.network.Samples.bytes;
import static io.rookery.network.Samples.produce;
import static io.rookery.network.netty.LoopbackBroker.awaitThat;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import io.netty.buffer.ByteBuf;
import io.netty.buffer.Unpooled;
import io.rookery.network.Listener;
import io.rookery.network.Peer;
import io.rookery.network.RawClient;
import io.rookery.network.Reply;
import io.rookery.network.Samples;
import io.rookery.network.ScriptedSession;
import io.rookery.network.ServerSecurity;
import io.rookery.protocol.Address;
import io.rookery.protocol.Endpoint;
import io.rookery.protocol.ErrorCode;
import io.rookery.protocol.Records;
import io.rookery.protocol.SecurityProtocol;
import io.rookery.protocol.message.ApiVersionsRequest;
import io.rookery.protocol.message.ApiVersionsResponse;
import io.rookery.protocol.message.FetchRequest;
import io.rookery.protocol.message.ProduceRequest;
import io.rookery.protocol.message.Request;
import io.rookery.runtime.DiskFile;
import io.rookery.runtime.FileSystemDisk;
import io.rookery.runtime.StartupException;
import java.io.IOException;
import java.net.ConnectException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HexFormat;
import java.util.Random;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedClass;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;
import org.junit.jupiter.params.provider.ValueSource;

@ParameterizedClass
@MethodSource("io.rookery.network.netty.LoopbackBroker#socketKinds")
class NettyServerTest {
    private final SocketKind sockets;
    private final LoopbackBroker broker;
    private final ScriptedSession session;
    private final RawClient client;

    NettyServerTest(SocketKind sockets) throws IOException {
        this.sockets = sockets;
        broker = new LoopbackBroker(sockets, 0);
        session = broker.session;
        client = broker.client();
    }

    @AfterEach
    void close() throws IOException {
        broker.close();
        client.close();
    }

    @Test
    void requestsOfEverySizeArriveWholeAndAreAnsweredInOrder() throws IOException {
        var random = new Random(1);
        int[] sizes = IntStream.range(0, 200)
                .map(i -> random.nextInt(1, 2 << random.nextInt(i % 50 == 0 ? 22 : 1, i % 50 == 0 ? 23 : 17)))
                .toArray();
        session.script = (call, request) -> {
            ByteBuf records = Samples.recordsOf(request);
            return Samples.produced(
                    records.isDirect()
                                    && records.nioBuffer()
                                            .equals(bytes(records.readableBytes())
                                                    .nioBuffer())
                            ? records.readableBytes()
                            : -1);
        };

        client.send(IntStream.of(sizes).mapToObj(size -> produce(bytes(size))).toArray(Request<?>[]::new));

        for (int size : sizes) {
            assertThat(client.receive(ProduceRequest.DEFAULT).throttleTimeMs()).isEqualTo(size);
        }
        assertThat(session.handled.get(0).context().peer())
                .extracting(Peer::listener, Peer::host)
                .containsExactly("PLAIN", "127.0.0.1");
    }

    @Test
    void repliesCompletedOnOtherThreadsKeepTheirOrderPastTheCap() throws IOException {
        int step = LoopbackBroker.MAX_REQUESTS / 2;
        int total = 40 * step;
        client.send(Stream.generate(Samples::produce).limit(total).toArray(Request<?>[]::new));

        for (int first = 0; first < total; first += step) {
            broker.awaitHandled(first + step);
            assertThat(session.handled).hasSizeLessThanOrEqualTo(first + LoopbackBroker.MAX_REQUESTS);
            IntStream.range(first, first + step).parallel().forEach(i -> session.answer(i, Samples.produced(i)));
            for (int i = first; i < first + step; i++) {
                assertThat(client.receive(ProduceRequest.DEFAULT).throttleTimeMs())
                        .isEqualTo(i);
            }
        }
    }

    @Test
    void aRequestThatBeganBeforeAReplyLeftCannotHaveKnownIt() throws IOException {
        session.answerProducesAtOnce();
        ByteBuf second = Samples.prefixed(Samples.frame(produce(), 1));

        client.sendBytes(Samples.prefixed(Samples.frame(produce(), 0)).writeBytes(second, 9));
        client.receive(ProduceRequest.DEFAULT);
        client.sendBytes(second);
        client.receive(ProduceRequest.DEFAULT);
        client.send(produce());

        broker.awaitHandled(3);
        assertThat(session.handled).map(each -> each.context().repliesSent()).containsExactly(0L, 0L, 2L);
    }

    @Test
    void recordsLeaveFromFilesAndBuffersAndTheFileStaysOpen(@TempDir Path folder) throws IOException {
        ByteBuf content = bytes(3_000_000);
        Path path = Files.write(folder.resolve("log"), content.array());
        var releases = new AtomicInteger();
        try (DiskFile file = new FileSystemDisk().open(path)) {
            session.script = (call, request) -> Samples.fetched(
                    new Records.InFile(file, 5, 100, releases::incrementAndGet),
                    new Records.InFile(file, 7, 2_000_000, releases::incrementAndGet),
                    new Records.InBuffer(broker.allocator.directBuffer().writeBytes(bytes(500_000))),
                    new Records.InBuffer(broker.allocator.directBuffer().writeBytes(bytes(50))),
                    new Records.InFile(file, 2_900_000, 100_000, releases::incrementAndGet));

            client.send(FetchRequest.DEFAULT, FetchRequest.DEFAULT);

            for (int i = 0; i < 2; i++) {
                assertThat(Samples.recordsOf(client.receive(FetchRequest.DEFAULT)))
                        .containsExactly(
                                content.slice(5, 100),
                                content.slice(7, 2_000_000),
                                bytes(500_000),
                                bytes(50),
                                content.slice(2_900_000, 100_000));
            }
            awaitThat(() -> releases.get() == 6);
            assertThat(file.channel().orElseThrow().isOpen()).isTrue();
        }
    }

    @ParameterizedTest
    @ValueSource(ints = {1000, 1_000_000})
    void aFileThatWasTruncatedClosesTheConnectionAndIsReleased(int size, @TempDir Path folder) throws IOException {
        var releases = new AtomicInteger();
        try (DiskFile file = new FileSystemDisk().open(Files.write(folder.resolve("log"), new byte[10]))) {
            session.script =
                    (call, request) -> Samples.fetched(new Records.InFile(file, 0, size, releases::incrementAndGet));

            client.send(FetchRequest.DEFAULT);

            awaitThat(() -> !session.aborts.isEmpty());
            assertThat(releases).hasValue(1);
        }
    }

    @Test
    void aClientThatDoesNotReadIsNotServedUntilItDoes() throws IOException {
        session.script = (call, request) -> request instanceof FetchRequest
                ? Samples.fetched(
                        new Records.InBuffer(broker.allocator.directBuffer().writeZero(16 << 20)))
                : Samples.produced(0);
        client.send(FetchRequest.DEFAULT, FetchRequest.DEFAULT, FetchRequest.DEFAULT);
        broker.awaitHandled(1);

        CompletableFuture.runAsync(
                        () -> {}, session.handled.get(0).context().peer().loop())
                .join();
        assertThat(session.handled).hasSize(1);

        client.receive(FetchRequest.DEFAULT);
        broker.awaitHandled(2);
    }

    @Test
    void requestsSentBeforeANormalCloseAreServed() throws IOException {
        client.send(Stream.generate(Samples::produce).limit(100).toArray(Request<?>[]::new));
        client.close();

        for (int i = 0; i < 100; i++) {
            broker.awaitHandled(i + 1);
            session.answer(i, Samples.SILENCE);
        }
        broker.awaitClosed(false);
    }

    @Test
    void aCloseIsNoticedDuringALongPollAndTheLateReplyIsReleased() throws IOException {
        client.send(FetchRequest.DEFAULT);
        broker.awaitHandled(1);

        client.close();
        broker.awaitClosed(false);

        ByteBuf late = bytes(10);
        session.answer(0, Samples.fetched(new Records.InBuffer(late)));
        assertThat(late.refCnt()).isZero();
    }

    @Test
    void anApiVersionsRequestFromTheFutureIsAnsweredInVersionZero() throws IOException {
        var refusal = ApiVersionsResponse.builder()
                .errorCode(ErrorCode.UNSUPPORTED_VERSION)
                .build();
        session.script = (call, request) -> request == ApiVersionsRequest.DEFAULT && call.version() == 99
                ? new Reply.Answer(refusal)
                : Samples.SILENCE;

        client.sendBytes(hex("0000000d" + "0012" + "0063" + "00000007" + "ffff" + "a1b2c3"));

        assertThat(client.receiveFrame()).isEqualTo(hex("00000007" + "0023" + "00000000"));
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "00000000",
                "ffffffff",
                "7fffffff",
                "160301020001",
                "474554202f",
                "000000020000",
                "0000000a7fff000000000001ffff",
                "0000000a0000006300000001ffff",
                "0000000e0003000100000001ffff7fffffff"
            })
    void badInputClosesOnlyItsOwnConnection(String input) throws IOException {
        session.answerProducesAtOnce();
        try (RawClient bad = broker.client()) {
            bad.sendBytes(Samples.prefixed(Samples.frame(produce(), 0)).writeBytes(hex(input)));

            bad.receive(ProduceRequest.DEFAULT);
            assertThat(bad.isHungUp()).isTrue();
            broker.awaitClosed(true);
        }
        client.send(produce());
        assertThat(client.receive(ProduceRequest.DEFAULT).throttleTimeMs()).isZero();
    }

    @Test
    void anAnnouncedSizeTakesNoMemory() throws IOException {
        session.answerProducesAtOnce();

        client.sendBytes(
                Samples.prefixed(Samples.frame(produce(), 0)).writeInt(90 << 20).writeZero(100));
        client.receive(ProduceRequest.DEFAULT);

        assertThat(broker.memoryInUse()).isBetween(100L, 65_536L);
    }

    @Test
    void anIdleConnectionIsClosedButOneThatIsBeingServedIsNot() throws IOException {
        broker.close();
        try (var strict = new LoopbackBroker(sockets, 100)) {
            Listener listener = strict.transport.bind(LoopbackBroker.ANY_PORT, false);
            try (var polling = new RawClient(listener.port())) {
                polling.send(FetchRequest.DEFAULT);
                listener.accept(ServerSecurity.NONE, peer -> strict.session);
                strict.awaitHandled(1);
                try (RawClient idle = strict.client()) {
                    idle.sendBytes(hex("000000ff00"));
                    assertThat(idle.isHungUp()).isTrue();
                }

                strict.session.answer(0, Samples.fetched(new Records.InBuffer(bytes(3))));
                assertThat(Samples.recordsOf(polling.receive(FetchRequest.DEFAULT)))
                        .containsExactly(bytes(3));
            }
        }
    }

    @Test
    void connectionsWaitUntilTheListenerAcceptsAndTheControlPlaneHasItsOwnLoop() throws IOException {
        session.answerProducesAtOnce();
        Listener control = broker.transport.bind(LoopbackBroker.ANY_PORT, true);
        try (var early = new RawClient(control.port())) {
            early.send(produce());
            client.send(produce());
            client.receive(ProduceRequest.DEFAULT);
            assertThat(session.handled).hasSize(1);

            control.accept(ServerSecurity.NONE, peer -> session);
            early.receive(ProduceRequest.DEFAULT);

            assertThat(session.handled)
                    .map(each -> each.thread().getName().contains("control-plane"))
                    .containsExactly(false, true);
        }
    }

    @Test
    void aClosedListenerDropsWhatWaitsAndFreesItsPort() throws IOException {
        client.send(FetchRequest.DEFAULT, produce());
        broker.awaitHandled(1);

        broker.listener.close().toCompletableFuture().join();

        assertThat(session.aborts).containsExactly(true);
        assertThat(session.handled).hasSize(1);
        assertThat(client.isHungUp()).isTrue();
        assertThatThrownBy(broker::client).isInstanceOf(ConnectException.class);
    }

    @Test
    void aPortInUseStopsTheStartAndASecuredOneIsNeverServedOpen() {
        var address = new Address("127.0.0.1", broker.listener.port());

        assertThatThrownBy(() -> broker.transport.bind(new Endpoint("B", address, SecurityProtocol.PLAINTEXT), false))
                .isInstanceOf(StartupException.class)
                .hasMessageContainingAll("B://" + address, "in use");
        assertThatThrownBy(() -> broker.transport
                        .bind(new Endpoint("B", LoopbackBroker.ANY_PORT.address(), SecurityProtocol.SSL), false)
                        .accept(ServerSecurity.NONE, peer -> broker.session))
                .isInstanceOf(IllegalArgumentException.class)
                .hasMessageContaining("cannot be served as PLAINTEXT");
    }

    private static ByteBuf hex(String digits) {
        return Unpooled.wrappedBuffer(HexFormat.of().parseHex(digits));
    }

    @Test
    void connectionIsBrokenEvenWhileItsLoopHangs() throws IOException {
        var hanging = new CompletableFuture<Void>();
        var release = new CompletableFuture<Void>();
        session.script = (call, request) -> {
            hanging.complete(null);
            release.join();
            return Samples.produced(0);
        };
        client.send(Samples.produce());
        hanging.join();

        try (RawClient first = broker.client();
                RawClient second = broker.client()) {
            broker.transport.breakAcceptedConnections();
            assertThat(client.isHungUp()).isTrue();
            // One of these two is for the loop that hangs.
            assertThat(first.isHungUp()).isTrue();
            assertThat(second.isHungUp()).isTrue();
            try (RawClient late = broker.client()) {
                assertThat(late.isHungUp()).isTrue();
            }
        } finally {
            release.complete(null);
        }

        await().ignoreExceptions().untilAsserted(() -> {
            try (RawClient next = broker.client()) {
                next.send(Samples.produce());
                assertThat(next.receive(ProduceRequest.DEFAULT)).isNotNull();
            }
        });
    }
}
