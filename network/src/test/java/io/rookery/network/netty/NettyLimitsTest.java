package io.rookery.network.netty;

import static io.rookery.network.Samples.produce;
import static io.rookery.network.netty.LoopbackBroker.awaitThat;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.catchIOException;

import io.netty.buffer.Unpooled;
import io.rookery.network.ConnectionLimits;
import io.rookery.network.Listener;
import io.rookery.network.NetworkConfig;
import io.rookery.network.RawClient;
import io.rookery.network.Samples;
import io.rookery.network.ScriptedSession;
import io.rookery.network.ServerSecurity;
import io.rookery.protocol.Endpoint;
import io.rookery.protocol.Records;
import io.rookery.protocol.SecurityProtocol;
import io.rookery.protocol.message.FetchRequest;
import io.rookery.protocol.message.Request;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;

class NettyLimitsTest {
    private static final int ANY = Integer.MAX_VALUE;
    private static final ConnectionLimits.Reserve NO_RESERVE = ConnectionLimits.NONE.reserve();
    private static final FetchRequest FROM_FOLLOWER =
            FetchRequest.builder().replicaId(2).build();

    private final List<RawClient> clients = new ArrayList<>();
    private LoopbackBroker broker = start(60_000);

    @AfterEach
    void close() throws IOException {
        broker.close();
        for (RawClient client : clients) {
            client.close();
        }
    }

    @Test
    void aConnectionOverTheTotalIsClosedUntilAnotherLeavesOrTheLimitRises() throws IOException {
        limit(1, ANY, Map.of(), NO_RESERVE);
        RawClient first = connect(broker.listener);
        assertThat(isServed(first, produce())).isTrue();
        assertThat(connect(broker.listener).isHungUp()).isTrue();

        first.close();
        awaitThat(() -> isServed(connect(broker.listener), produce()));
        assertThat(connect(broker.listener).isHungUp()).isTrue();

        limit(2, ANY, Map.of(), NO_RESERVE);
        assertThat(isServed(connect(broker.listener), produce())).isTrue();
    }

    @Test
    void anAddressHasItsOwnLimitOrElseTheCommonOne() throws IOException {
        limit(ANY, 1, Map.of(), NO_RESERVE);
        assertThat(isServed(connect(broker.listener), produce())).isTrue();
        assertThat(connect(broker.listener).isHungUp()).isTrue();

        limit(ANY, 1, Map.of("127.0.0.1", 2), NO_RESERVE);
        assertThat(isServed(connect(broker.listener), produce())).isTrue();
        assertThat(connect(broker.listener).isHungUp()).isTrue();

        limit(ANY, 1, Map.of("localhost", 3), NO_RESERVE);
        awaitThat(() -> isServed(connect(broker.listener), produce()));
        assertThat(connect(broker.listener).isHungUp()).isTrue();
    }

    @Test
    void theBrokersListenerStaysOpenPastTheTotalButNotPastItsOwnLimit() throws IOException {
        Listener internal = broker.transport.bind(
                new Endpoint("INTERNAL", LoopbackBroker.ANY_PORT.address(), SecurityProtocol.PLAINTEXT), false);
        internal.accept(ServerSecurity.NONE, peer -> broker.session);
        var reserve = ConnectionLimits.Reserve.builder()
                .slots(5)
                .listeners(Set.of("INTERNAL"))
                .brokersOnly(false)
                .build();
        broker.transport.limit(ConnectionLimits.builder()
                .total(0)
                .byListener(Map.of("INTERNAL", 1))
                .reserve(reserve)
                .build());

        assertThat(connect(broker.listener).isHungUp()).isTrue();
        assertThat(isServed(connect(internal), produce())).isTrue();
        assertThat(connect(internal).isHungUp()).isTrue();
    }

    @Test
    void anAddressOverItsRateIsHungUpOnUntilTheQuotaGoes() throws IOException {
        broker.transport.limitAddresses(Map.of("127.0.0.1", 0), Integer.MAX_VALUE);
        assertThat(connect(broker.listener).isHungUp()).isTrue();

        broker.transport.limitAddresses(Map.of(), Integer.MAX_VALUE);
        assertThat(isServed(connect(broker.listener), produce())).isTrue();
    }

    @Test
    void connectionsOverTheBrokersRateWaitAndAreServed() throws IOException {
        broker.transport.limit(ConnectionLimits.builder()
                .rates(new ConnectionLimits.Rates(50, Map.of(), Set.of(), 0))
                .build());

        for (RawClient client : List.of(connect(broker.listener), connect(broker.listener), connect(broker.listener))) {
            assertThat(isServed(client, produce())).isTrue();
        }
    }

    @Test
    void onASharedListenerOnlyBrokersKeepAPlaceInTheReserve() throws IOException {
        limit(
                0,
                ANY,
                Map.of(),
                ConnectionLimits.Reserve.builder()
                        .slots(1)
                        .listeners(Set.of("PLAIN"))
                        .brokersOnly(true)
                        .build());
        assertThat(isServed(connect(broker.listener), produce())).isFalse();
        assertThat(isServed(connect(broker.listener), FetchRequest.DEFAULT)).isFalse();
        RawClient silent = connect(broker.listener);
        awaitThat(() -> isServed(connect(broker.listener), FROM_FOLLOWER));

        assertThat(silent.isHungUp()).isTrue();
        assertThat(connect(broker.listener).isHungUp()).isTrue();
    }

    @Test
    void aHalfSentRequestIsGivenUpLongBeforeAnIdleConnection() throws IOException {
        broker.close();
        broker = start(50);
        RawClient idle = connect(broker.listener);
        RawClient halfSent = connect(broker.listener);

        halfSent.sendBytes(Unpooled.buffer().writeInt(1000).writeZero(10));

        assertThat(halfSent.isHungUp()).isTrue();
        assertThat(isServed(idle, produce())).isTrue();
    }

    @Test
    void clientsThatDoNotReadCannotHoldMoreThanTheBacklog() throws IOException {
        // Runs this short are copied into the answer.
        Records[] runs = new Records[500];
        broker.session.script = (call, request) -> {
            Arrays.setAll(runs, i -> new Records.InBuffer(Samples.bytes(4000)));
            return request instanceof FetchRequest ? Samples.fetched(runs) : Samples.produced(0);
        };
        for (int i = 1; i <= 10; i++) {
            connect(broker.listener).send(FetchRequest.DEFAULT);
            broker.awaitHandled(i);
        }

        awaitThat(() -> broker.session.aborts.size() >= 6 && broker.memoryInUse() <= 9 << 20);
        assertThat(isServed(connect(broker.listener), produce())).isTrue();
    }

    @Test
    void requestsThatWaitBehindALongPollCannotHoldMoreThanBothBudgets() throws IOException {
        broker.session.script = new ScriptedSession().script;
        for (int i = 0; i < 7; i++) {
            RawClient client = connect(broker.listener);
            // The broker may hang up before the request is whole.
            catchIOException(() -> client.send(FetchRequest.DEFAULT, produce(Samples.bytes(3 << 20))));
        }

        awaitThat(() -> broker.session.aborts.contains(true));
    }

    @Test
    void requestsThatAreLargerThanTheBacklogWaitInTurnAndAreServed() throws IOException {
        broker.session.script = (call, request) -> {
            call.flow().keep(call.memory());
            return null;
        };
        RawClient producer = connect(broker.listener);

        for (int i = 0; i < 2; i++) {
            producer.send(produce(Samples.bytes(10 << 20)));
            broker.awaitHandled(i + 1);
            var waiting = broker.session.handled.get(i);
            waiting.context().peer().loop().execute(() -> {
                waiting.context().flow().keep(-waiting.context().memory());
                waiting.reply().complete(Samples.produced(0));
            });
            producer.receive(produce());
        }

        assertThat(broker.session.aborts).isEmpty();
    }

    @Test
    void waitingFetchesCannotHoldMoreThanTheBacklog() throws IOException {
        broker.session.script = new ScriptedSession().script;
        RawClient consumer = connect(broker.listener);

        consumer.send(Samples.fetch(30_000, -1));

        assertThat(consumer.isHungUp()).isTrue();
    }

    private static LoopbackBroker start(long maxStallMillis) {
        var started = new LoopbackBroker(
                SocketKind.best(),
                0,
                NetworkConfig.Stalls.builder()
                        .maxReceivingBytes(12 << 20)
                        .maxBacklogBytes(8 << 20)
                        .maxMillis(maxStallMillis)
                        .build());
        started.session.script =
                (call, request) -> request instanceof FetchRequest ? Samples.fetched() : Samples.produced(0);
        return started;
    }

    private void limit(int total, int perAddress, Map<String, Integer> byAddress, ConnectionLimits.Reserve reserve) {
        broker.transport.limit(ConnectionLimits.builder()
                .total(total)
                .perAddress(perAddress)
                .byAddress(byAddress)
                .reserve(reserve)
                .build());
    }

    private RawClient connect(Listener listener) throws IOException {
        var client = new RawClient(listener.port());
        clients.add(client);
        return client;
    }

    private static boolean isServed(RawClient client, Request<?> request) {
        try {
            client.send(request);
            client.receive(request);
            return true;
        } catch (IOException closed) {
            return false;
        }
    }
}
