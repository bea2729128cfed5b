package io.rookery.network;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.rookery.protocol.Address;
import io.rookery.protocol.Endpoint;
import io.rookery.protocol.SecurityProtocol;
import io.rookery.protocol.message.ProduceResponse;
import io.rookery.protocol.message.RequestChannel;
import io.rookery.runtime.Scheduler;
import io.rookery.runtime.Simulation;
import io.rookery.runtime.Stages;
import io.rookery.runtime.StartupException;
import java.io.IOException;
import java.util.concurrent.CompletionStage;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

class MemoryNetworkTest {
    private static final Address ADDRESS = new Address("broker", 9092);
    private static final Endpoint ENDPOINT = new Endpoint("PLAIN", new Address("", 9092), SecurityProtocol.PLAINTEXT);
    private static final int TIMEOUT_MILLIS = 1000;

    private final Simulation simulation = new Simulation(1);
    private final MemoryNetwork network = new MemoryNetwork(simulation);
    private final Scheduler brokerThreads = simulation.newScheduler();
    private final Transport broker = network.transport("broker", brokerThreads);
    private final Listener listener = broker.bind(ENDPOINT, false);
    private final ScriptedSession session = new ScriptedSession();
    private final RequestChannel channel = network.transport("client", simulation.newScheduler())
            .connect(ADDRESS, ClientSecurity.NONE, "test", TIMEOUT_MILLIS);

    @Test
    void requestsWaitForTheListenerAndThenGoInOrder() {
        session.answerProducesAtOnce();
        var answers = Stages.all(Stream.generate(this::produce).limit(200).toList());
        simulation.runFor(10);
        assertThat(session.handled).isEmpty();

        serve();

        assertThat(simulation.resultOf(answers))
                .map(ProduceResponse::throttleTimeMs)
                .isEqualTo(IntStream.range(0, 200).boxed().toList());
        assertThat(session.handled.get(0).context().peer().host()).isEqualTo("client");
    }

    @Test
    void aVersionCarriesOnlyItsOwnFields() {
        serve();
        session.script = (call, request) -> Samples.produced(7);

        assertThat(simulation.resultOf(channel.send(Samples.produce(), 0)).throttleTimeMs())
                .isZero();
    }

    @Test
    void aCutHoldsRequestsBackUntilItHeals() {
        serve();
        session.answerProducesAtOnce();
        network.cut("client", "broker");
        var answer = produce();
        simulation.runFor(TIMEOUT_MILLIS - 1);
        assertThat(session.handled).isEmpty();

        network.heal("broker", "client");
        simulation.runReady();

        assertThat(answer).isCompleted();
    }

    @Test
    void aRequestOnAConnectionThatNeverCameAboutIsNeverServed() {
        serve();
        network.isolate("broker");

        assertFails(produce(), "did not answer");
        network.heal();
        simulation.runReady();

        assertThat(session.handled).isEmpty();
    }

    @Test
    void aOneWayCutLosesOnlyTheAnswer() {
        serve();
        session.answerProducesAtOnce();
        simulation.resultOf(produce());
        network.cutOneWay("broker", "client");

        assertFails(produce(), "did not answer");
        simulation.runReady();

        assertThat(session.handled).hasSize(2);
        assertThat(session.aborts).containsExactly(false);
    }

    @Test
    void eachAnswerHasTheWholeTimeOut() {
        serve();
        var first = produce();
        var second = produce();
        simulation.runFor(700);
        session.answer(0, Samples.produced(0));

        assertFails(second, "did not answer within 1000 ms");

        assertThat(first).isCompleted();
        assertThat(simulation.monotonicMillis()).isEqualTo(1700);
    }

    @Test
    void aRefusalComesAtOnce() {
        serve();
        network.refuseConnections("broker");

        assertFails(produce(), "refused");

        assertThat(simulation.monotonicMillis()).isZero();
    }

    @Test
    void aCrashClosesConnectionsWithoutRunningTheBrokerAndFreesItsAddress() {
        serve();
        var answer = produce();
        simulation.runReady();
        Transport successor = network.transport("broker", simulation.newScheduler());
        assertThatThrownBy(() -> successor.bind(ENDPOINT, false)).isInstanceOf(StartupException.class);

        brokerThreads.close();
        broker.close();

        assertFails(answer, "closed it");
        assertThat(session.aborts).isEmpty();
        successor.bind(ENDPOINT, false).accept(ServerSecurity.NONE, peer -> session);
        session.script = (call, request) -> Samples.produced(7);
        assertThat(simulation.resultOf(produce()).throttleTimeMs()).isEqualTo(7);
    }

    @Test
    void aClosedListenerAbortsItsSessions() {
        serve();
        var answer = produce();
        simulation.runReady();

        simulation.resultOf(listener.close());

        assertThat(session.aborts).containsExactly(true);
        assertFails(answer, "closed it");
    }

    private void serve() {
        listener.accept(ServerSecurity.NONE, peer -> session);
    }

    private CompletionStage<ProduceResponse> produce() {
        return channel.send(Samples.produce(), Samples.PRODUCE_VERSION);
    }

    private void assertFails(CompletionStage<?> answer, String reason) {
        assertThatThrownBy(() -> simulation.resultOf(answer))
                .cause()
                .isInstanceOf(IOException.class)
                .hasMessageContaining(reason);
    }
}
