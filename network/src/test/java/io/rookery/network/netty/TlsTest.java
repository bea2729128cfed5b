package io.rookery.network.netty;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.netty.buffer.ByteBuf;
import io.netty.buffer.ByteBufAllocator;
import io.netty.channel.embedded.EmbeddedChannel;
import io.netty.handler.ssl.OpenSsl;
import io.rookery.network.ClientSecurity;
import io.rookery.network.Listener;
import io.rookery.network.RawClient;
import io.rookery.network.Samples;
import io.rookery.network.ServerSecurity;
import io.rookery.network.sasl.Plain;
import io.rookery.network.tls.TestAuthority;
import io.rookery.network.tls.TlsConfig;
import io.rookery.network.tls.TlsContext;
import io.rookery.protocol.Address;
import io.rookery.protocol.Bytes;
import io.rookery.protocol.ClientCertificates;
import io.rookery.protocol.Principal;
import io.rookery.protocol.Records;
import io.rookery.protocol.SaslMechanism;
import io.rookery.protocol.message.ApiVersionsRequest;
import io.rookery.protocol.message.FetchRequest;
import io.rookery.protocol.message.Request;
import io.rookery.protocol.message.RequestChannel;
import io.rookery.protocol.message.Response;
import io.rookery.protocol.message.SaslAuthenticateRequest;
import io.rookery.runtime.DiskFile;
import io.rookery.runtime.FileSystemDisk;
import java.io.IOException;
import java.net.ConnectException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayDeque;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.stream.Stream;
import javax.net.ssl.SSLContext;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** TLS between a loopback listener and a broker's own client. Naming suites chooses the JDK's engine. */
class TlsTest {
    private static final String JDK_SUITE = "TLS_AES_128_GCM_SHA256";
    private static final TestAuthority AUTHORITY = new TestAuthority("root");
    private static final TestAuthority.Issued SERVER = AUTHORITY.issue("CN=broker");
    private static final TestAuthority.Issued RSA_SERVER =
            AUTHORITY.issue("CN=broker", builder -> builder.rsa2048().addSanIpAddress("127.0.0.1"));
    private static final Optional<TestAuthority.Issued> ANN = Optional.of(AUTHORITY.issue("CN=ann"));

    private final LoopbackBroker broker = new LoopbackBroker(SocketKind.best(), 0);
    private final List<String> failures = new CopyOnWriteArrayList<>();

    @AfterEach
    void close() {
        broker.close();
    }

    @ParameterizedTest
    @CsvSource({"TLSv1.3,false,", "TLSv1.3,true,", "TLSv1.2,false,", "TLSv1.2,true,", "TLSv1.3,true," + JDK_SUITE})
    void aCertificateNamesThePrincipalOnEveryConnection(String protocol, boolean rsa, String suite) throws Exception {
        String[] suites = Stream.ofNullable(suite).toArray(String[]::new);
        int port = listen(AUTHORITY.config(
                Optional.of(rsa ? RSA_SERVER : SERVER), ClientCertificates.REQUIRED, protocol, suites));
        TlsContext client = TlsContext.client(AUTHORITY.config(ANN, ClientCertificates.NONE, protocol, suites));
        ByteBuf records = Samples.bytes(1 << 20);
        broker.session.script =
                (call, request) -> Samples.produced(Samples.recordsOf(request).equals(records) ? 1 : 0);

        // The second connection may resume the session of the first.
        for (int connection = 0; connection < 2; connection++) {
            assertThat(send(port, client, Samples.produce(records.retainedSlice()))
                            .throttleTimeMs())
                    .isOne();
        }

        broker.awaitHandled(2);
        assertThat(broker.session.handled)
                .allMatch(handled -> handled.context().principal().equals(Principal.user("CN=ann")));
    }

    @Test
    void aCertificateThatIsOnlyRequestedMayBeLeftOut() throws Exception {
        broker.session.answerProducesAtOnce();

        send(listen(server(SERVER, ClientCertificates.REQUESTED)), client(Optional.empty()), Samples.produce());

        broker.awaitHandled(1);
        assertThat(broker.session.handled.get(0).context().principal()).isEqualTo(Principal.ANONYMOUS);
    }

    @Test
    void aClientWithoutATrustedAndMappedCertificateGetsNowhere() throws Exception {
        int port = listen(server(SERVER, ClientCertificates.REQUIRED));
        List<Optional<TestAuthority.Issued>> strangers = List.of(
                Optional.empty(),
                Optional.of(new TestAuthority("root").issue("CN=ann")),
                Optional.of(AUTHORITY.issue("O=unmapped")));

        for (Optional<TestAuthority.Issued> shown : strangers) {
            assertThatThrownBy(() -> send(port, client(shown), Samples.produce()))
                    .hasCauseInstanceOf(IOException.class);
        }

        LoopbackBroker.awaitThat(() -> failures.size() == strangers.size());
        assertThat(broker.session.handled).isEmpty();
    }

    @Test
    void aBrokerRefusesACertificateForAnotherHost() throws Exception {
        int port = listen(server(
                AUTHORITY.issue("CN=broker", builder -> builder.addSanDnsName("other.invalid")),
                ClientCertificates.NONE));

        assertThatThrownBy(() -> send(port, client(Optional.empty()), Samples.produce()))
                .hasMessageContaining("TLS failed")
                .hasMessageContaining("127.0.0.1 found");
    }

    @Test
    void aClosedPortIsStillKnownAsARefusal() throws Exception {
        Listener gone = broker.transport.bind(LoopbackBroker.ANY_PORT, false);
        gone.close().toCompletableFuture().join();
        TlsContext client = client(ANN);
        var login = new ClientSecurity.Login(SaslMechanism.PLAIN, host -> Plain.client("ann", "secret"));
        RequestChannel channel = broker.transport.connect(
                new Address("127.0.0.1", gone.port()),
                new ClientSecurity(Optional.of(() -> client), Optional.of(login)),
                "probe",
                30_000);

        // By this, a broker's neighbours tell its death from its silence.
        assertThatThrownBy(() -> channel.send(ApiVersionsRequest.DEFAULT, 0)
                        .toCompletableFuture()
                        .join())
                .satisfies(failure -> assertThat(Stream.iterate(failure, Objects::nonNull, Throwable::getCause))
                        .anyMatch(ConnectException.class::isInstance));
    }

    @Test
    void whatAPlaintextClientSentStaysOutOfTheLog() throws Exception {
        try (var client = new RawClient(listen(server(SERVER, ClientCertificates.NONE)))) {
            client.send(new SaslAuthenticateRequest(Bytes.wrap("secret".getBytes(UTF_8))));

            LoopbackBroker.awaitThat(() -> !failures.isEmpty());
        }
        assertThat(failures).containsExactly("the other end does not speak TLS. Check its security.protocol");
    }

    @Test
    void aFileIsSentWholeButReadOnlyAsTheSocketTakesIt(@TempDir Path folder) throws Exception {
        ByteBuf content = Samples.bytes(16 << 20);
        var memoryWhileStalled = new CompletableFuture<Long>();
        var released = new CompletableFuture<Void>();
        try (DiskFile file = new FileSystemDisk().open(Files.write(folder.resolve("log"), content.array()))) {
            broker.session.script = (call, request) -> {
                // This runs after the reply's first pieces have filled the socket.
                call.peer().loop().execute(() -> memoryWhileStalled.complete(broker.memoryInUse()));
                return Samples.fetched(
                        new Records.InFile(file, 5, content.capacity() - 5, () -> released.complete(null)));
            };
            TlsConfig trusting = AUTHORITY.config(Optional.empty(), ClientCertificates.NONE, "TLSv1.3");
            SSLContext context = SSLContext.getInstance("TLS");
            context.init(null, trusting.trust().getTrustManagers(), null);
            int port = listen(server(SERVER, ClientCertificates.NONE));

            try (var client = new RawClient(context.getSocketFactory().createSocket("127.0.0.1", port))) {
                client.send(FetchRequest.DEFAULT);

                assertThat(memoryWhileStalled.join()).isLessThan(1 << 20);
                assertThat(Samples.recordsOf(client.receive(FetchRequest.DEFAULT)))
                        .containsExactly(content.skipBytes(5));
            }
            released.join();
        }
    }

    @Test
    void aFileThatEndsEarlyBreaksTheConnection(@TempDir Path folder) throws Exception {
        try (DiskFile file = new FileSystemDisk().open(Files.write(folder.resolve("log"), new byte[200_000]))) {
            broker.session.script = (call, request) -> Samples.fetched(new Records.InFile(file, 0, 400_000, () -> {}));
            int port = listen(server(SERVER, ClientCertificates.NONE));

            assertThatThrownBy(() -> send(port, client(Optional.empty()), FetchRequest.DEFAULT))
                    .hasMessageContaining("the other end closed it");
        }
    }

    @Test
    void theServersKeyIsUsedOffTheLoop() throws Exception {
        var tasks = new ArrayDeque<Runnable>();
        var server = new EmbeddedChannel(TlsContext.server(server(RSA_SERVER, ClientCertificates.NONE))
                .accept(ByteBufAllocator.DEFAULT, tasks::add));
        var client = new EmbeddedChannel(
                client(Optional.empty()).connect(ByteBufAllocator.DEFAULT, new Address("127.0.0.1", 1), Runnable::run));

        server.writeInbound(client.<ByteBuf>readOutbound());
        int handedOut = 0;
        for (; !tasks.isEmpty(); handedOut++) {
            tasks.remove().run();
            server.runPendingTasks();
        }

        // The JDK does it all in one task. BoringSSL chooses the certificate in one, and signs in another.
        assertThat(handedOut).isEqualTo(OpenSsl.isAvailable() ? 2 : 1);
        server.finishAndReleaseAll();
        client.finishAndReleaseAll();
    }

    private int listen(TlsConfig config) throws Exception {
        TlsContext context = TlsContext.server(config);
        var tls = new ServerSecurity.Tls(
                () -> context, subject -> Optional.of(subject).filter(name -> name.startsWith("CN=")));
        return broker.listen(new ServerSecurity(
                Optional.of(tls),
                Optional.empty(),
                60_000,
                (peer, mechanism, failure) -> failures.add(failure.getMessage())));
    }

    private <R extends Response> R send(int port, TlsContext client, Request<R> request) {
        var security = new ClientSecurity(Optional.of(() -> client), Optional.empty());
        try (RequestChannel channel =
                broker.transport.connect(new Address("127.0.0.1", port), security, "peer", 30_000)) {
            return channel.send(request, Samples.header(request, 0).version())
                    .toCompletableFuture()
                    .join();
        }
    }

    private static TlsConfig server(TestAuthority.Issued shown, ClientCertificates asked) {
        return AUTHORITY.config(Optional.of(shown), asked, "TLSv1.3");
    }

    private static TlsContext client(Optional<TestAuthority.Issued> shown) throws IOException {
        return TlsContext.client(AUTHORITY.config(shown, ClientCertificates.NONE, "TLSv1.3"));
    }
}
