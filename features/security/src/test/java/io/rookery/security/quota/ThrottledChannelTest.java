package io.rookery.security.quota;

import static java.util.concurrent.CompletableFuture.completedFuture;
import static org.assertj.core.api.Assertions.assertThat;

import io.netty.buffer.ByteBuf;
import io.rookery.network.FlowControl;
import io.rookery.network.Peer;
import io.rookery.network.Reply;
import io.rookery.network.RequestContext;
import io.rookery.network.Samples;
import io.rookery.protocol.Principal;
import io.rookery.protocol.message.ProduceRequest;
import io.rookery.protocol.message.Request;
import io.rookery.runtime.Environment;
import io.rookery.runtime.Simulation;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletionStage;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class ThrottledChannelTest {
    private static final int REQUEST_BYTES = 900_000;
    private static final long PAUSE_MILLIS = 5000;

    private final Simulation simulation = new Simulation(1);
    private final NotingFlow flow = new NotingFlow();
    private final List<Long> served = new ArrayList<>();
    private final ThrottledChannel channel = new ThrottledChannel(
            this::serve, () -> true, new Environment(simulation, simulation.newScheduler(), simulation.random()));

    @Test
    void requestsThatWereAlreadyReadCountUntilTheyAreServedAndNoMoreAreRead() {
        channel.extend(PAUSE_MILLIS);
        pass(0, 1);
        pass(1, 1);

        simulation.runFor(PAUSE_MILLIS - 1);
        assertThat(served).isEmpty();
        assertThat(flow.kept).isEqualTo(2 * REQUEST_BYTES);
        assertThat(flow.muted).isTrue();

        simulation.runFor(PAUSE_MILLIS);
        assertThat(served).containsExactly(0L);
        assertThat(flow.kept).isEqualTo(REQUEST_BYTES);
        assertThat(flow.muted).isTrue();

        simulation.runFor(2 * PAUSE_MILLIS);
        assertThat(served).containsExactly(0L, 1L);
        assertThat(flow.kept).isZero();
        assertThat(flow.muted).isFalse();
    }

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void aCloseFreesWhatWaitsAndServesOnlyTheWritesThatNobodyWouldRepeat(boolean aborted) {
        channel.extend(PAUSE_MILLIS);
        List<ByteBuf> records = List.of(pass(0, 1), pass(1, 0));

        channel.close(aborted);

        assertThat(served).isEqualTo(aborted ? List.of() : List.of(1L));
        assertThat(flow.kept).isZero();
        assertThat(records).allMatch(buffer -> buffer.refCnt() == 0);
    }

    private ByteBuf pass(long number, int acks) {
        ByteBuf records = Samples.bytes(10);
        ProduceRequest request =
                Samples.produce(records).toBuilder().acks((short) acks).build();
        var peer = new Peer("CLIENTS", "client", Runnable::run);
        channel.pass(
                new RequestContext(
                        peer, Principal.ANONYMOUS, Samples.header(request, 0), number, 0, REQUEST_BYTES, flow),
                request);
        return records;
    }

    /** Each request earns another pause. */
    private CompletionStage<Reply> serve(RequestContext call, Request<?> request) {
        served.add(call.number());
        request.release();
        channel.extend(PAUSE_MILLIS);
        return completedFuture(Samples.SILENCE);
    }

    private static final class NotingFlow implements FlowControl {
        long kept;
        boolean muted;

        @Override
        public void keep(long change) {
            kept += change;
        }

        @Override
        public void setMuted(boolean muted) {
            this.muted = muted;
        }
    }
}
