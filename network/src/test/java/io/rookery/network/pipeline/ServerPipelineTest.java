package io.rookery.network.pipeline;

import static io.rookery.network.Samples.bytes;
import static io.rookery.network.Samples.produce;
import static io.rookery.network.Samples.produced;
import static org.assertj.core.api.Assertions.assertThat;

import io.netty.buffer.ByteBuf;
import io.rookery.network.Peer;
import io.rookery.network.Reply;
import io.rookery.network.Samples;
import io.rookery.network.ScriptedSession;
import io.rookery.protocol.Records;
import io.rookery.protocol.message.FetchRequest;
import io.rookery.protocol.message.Message;
import io.rookery.protocol.message.Request;
import io.rookery.protocol.message.RequestHeader;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.List;
import java.util.Queue;
import java.util.concurrent.atomic.AtomicInteger;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;

class ServerPipelineTest {
    private final ScriptedSession session = new ScriptedSession();
    private final Queue<Runnable> loop = new ArrayDeque<>();
    private final Queue<Runnable> leaving = new ArrayDeque<>();
    private final List<String> channel = new ArrayList<>();
    private final List<ByteBuf> frames = new ArrayList<>();
    private long counted;
    private boolean memoryShort;
    private final ServerPipeline pipeline = new ServerPipeline(
            new Peer("PLAIN", "client", loop::add),
            session,
            new NotingWire(),
            new ServerPipeline.InFlightLimits(4, 10_000),
            new DisconnectLog(() -> 0),
            () -> {});

    @AfterEach
    void everyFrameIsReleased() {
        pipeline.abort();
        assertThat(frames).allMatch(frame -> frame.refCnt() == 0);
        assertThat(session.aborts).hasSize(1);
    }

    @Test
    void repliesThatAreReadyAtOnceLeaveInOneWriteWithoutATask() {
        session.answerProducesAtOnce();

        read(produce(), produce(), produce(), produce(), produce());

        assertThat(channel).containsExactly("0", "1", "2", "3", "4", "flush");
        assertThat(loop).isEmpty();
    }

    @Test
    void laterRepliesShareOneWakeUpAndLeaveInOrder() {
        read(produce(), produce(), produce());

        session.answer(2, produced(0));
        session.answer(1, Samples.SILENCE);
        runLoop();
        assertThat(channel).isEmpty();

        session.answer(0, produced(0));
        runLoop();
        assertThat(channel).containsExactly("0", "2", "flush");

        read(produce(), produce());
        session.answer(3, produced(0));
        session.answer(4, produced(0));
        assertThat(loop).hasSize(1);
    }

    @Test
    void anyOtherRequestIsServedAlone() {
        read(produce(), FetchRequest.DEFAULT, produce());
        assertThat(session.handled).hasSize(1);

        session.answer(0, produced(0));
        runLoop();
        assertThat(session.handled).hasSize(2);

        session.answer(1, Samples.fetched());
        runLoop();
        assertThat(session.handled).map(each -> each.context().number()).containsExactly(0L, 1L, 2L);
    }

    @Test
    void aReplyCountsAsSentOnlyOnceItHasLeft() {
        session.answerProducesAtOnce();
        read(produce(), produce());
        read(produce());
        leaving.remove().run();
        read(produce());
        leaving.forEach(Runnable::run);
        session.script = (call, request) -> Samples.SILENCE;
        read(produce(), produce());

        assertThat(session.handled).map(each -> each.context().repliesSent()).containsExactly(0L, 0L, 0L, 2L, 4L, 5L);
    }

    @Test
    void readingStopsAtTheRequestCapAndResumesAtHalfOfIt() {
        read(produce(), produce(), produce(), produce());
        assertThat(channel).containsExactly("pause");

        session.answer(0, Samples.SILENCE);
        runLoop();
        assertThat(channel).containsExactly("pause");

        session.answer(1, Samples.SILENCE);
        runLoop();
        assertThat(channel).containsExactly("pause", "resume");
    }

    @Test
    void readingStopsAtTheByteCap() {
        read(produce(bytes(20_000)));
        session.answer(0, Samples.SILENCE);
        runLoop();

        assertThat(channel).containsExactly("pause", "resume");
    }

    @Test
    void aHangUpWaitsForItsTurnAndDropsWhatFollows() {
        ByteBuf unsent = bytes(5);
        read(produce(), produce(), produce());
        session.answer(1, new Reply.HangUp("acks=0 failed"));
        session.answer(2, Samples.fetched(new Records.InBuffer(unsent)));
        read(FetchRequest.DEFAULT);

        session.answer(0, produced(0));
        runLoop();

        assertThat(channel).containsExactly("pause", "0", "close");
        assertThat(session.handled).hasSize(3);
        assertThat(session.aborts).containsExactly(true);
        assertThat(unsent.refCnt()).isZero();
    }

    @Test
    void whatWaitsBehindALongPollIsServedAfterThePeerHasGone() {
        read(FetchRequest.DEFAULT, produce());
        pipeline.peerClosed();
        assertThat(session.aborts).isEmpty();

        session.answer(0, Samples.fetched());
        runLoop();

        assertThat(session.handled).hasSize(2);
        assertThat(session.aborts).containsExactly(false);
        assertThat(channel).containsOnly("close");
    }

    @Test
    void aFailedStageAborts() {
        read(produce(), produce());

        session.handled.get(1).reply().completeExceptionally(new IllegalStateException("planted"));
        runLoop();

        assertThat(session.aborts).containsExactly(true);
    }

    @Test
    void aThrowingSessionIsNotCalledAgain() {
        var calls = new AtomicInteger();
        session.script = (call, request) -> {
            throw new IllegalStateException("planted " + calls.incrementAndGet());
        };

        read(produce(), produce());

        assertThat(calls).hasValue(1);
        assertThat(session.aborts).containsExactly(true);
    }

    @Test
    void aLongPollIsEndedWhenItsPeerGoesThoughRequestsFollowIt() {
        read(FetchRequest.DEFAULT, FetchRequest.DEFAULT, produce());
        assertThat(session.endedWaits).isEmpty();

        pipeline.peerClosed();
        assertThat(session.endedWaits).containsExactly(true);

        session.answer(0, Samples.fetched());
        runLoop();
        assertThat(session.endedWaits).containsExactly(true, true);
    }

    @Test
    void aLongPollIsEndedWhenSoMuchFollowsItThatACloseWouldGoUnseen() {
        read(FetchRequest.DEFAULT, produce(bytes(20_000)));

        assertThat(session.endedWaits).containsExactly(false);
    }

    @Test
    void afterThePeerHasGoneNothingWaitsForTheAnswerToAWrite() {
        read(produce(), FetchRequest.DEFAULT);

        pipeline.peerClosed();

        assertThat(session.handled).hasSize(2);
        assertThat(session.aborts).containsExactly(false);
    }

    @Test
    void aMutedConnectionIsNotRead() {
        pipeline.setMuted(true);
        assertThat(channel).containsExactly("pause");
        assertThat(pipeline.isBusy()).isTrue();

        pipeline.setMuted(false);
        assertThat(channel).containsExactly("pause", "resume");
    }

    @Test
    void whatTheSessionKeepsIsCountedUntilItIsFreedEvenAfterTheClose() {
        read(produce());
        pipeline.keep(5000);
        pipeline.peerClosed();
        assertThat(counted).isEqualTo(5000);
        assertThat(session.aborts).isEmpty();

        pipeline.keep(-5000);
        runLoop();
        assertThat(counted).isZero();
        assertThat(session.aborts).containsExactly(false);
    }

    @Test
    void whileMemoryIsShortAConnectionReadsOnlyWhenNothingOfItsOwnWaits() {
        memoryShort = true;
        read(produce());
        assertThat(channel).isEmpty();

        pipeline.keep(5000);
        assertThat(channel).containsExactly("pause");
        pipeline.keep(-5000);
        assertThat(channel).containsExactly("pause", "resume");
    }

    @Test
    void aWaitingFetchCountsByItsPartitionsUntilItEnds() {
        read(Samples.fetch(100, -1), produce());
        assertThat(counted).isGreaterThan(30_000);

        pipeline.abort();
        assertThat(counted).isGreaterThan(30_000);
        session.answer(0, Samples.fetched());
        runLoop();
        assertThat(counted).isZero();
    }

    @Test
    void anOrdinaryLongPollNeverTouchesTheBudget() {
        read(Samples.fetch(5, -1));

        assertThat(counted).isZero();
    }

    private void read(Request<?>... requests) {
        for (Request<?> request : requests) {
            ByteBuf frame = Samples.frame(request, frames.size());
            frames.add(frame);
            pipeline.receive(frame, pipeline.repliesSent());
        }
        pipeline.flush();
    }

    private void runLoop() {
        while (!loop.isEmpty()) {
            loop.remove().run();
        }
    }

    private final class NotingWire implements ConnectionChannel {
        @Override
        public int write(RequestHeader header, Message message) {
            channel.add(String.valueOf(header.correlationId()));
            message.release();
            return 1;
        }

        @Override
        public void flush(Runnable onSent) {
            channel.add("flush");
            leaving.add(onSent);
        }

        @Override
        public void setReading(boolean reading) {
            channel.add(reading ? "resume" : "pause");
        }

        @Override
        public void queued(long change, long oneFrameBytes) {
            counted += change;
        }

        @Override
        public boolean isMemoryShort() {
            return memoryShort;
        }

        @Override
        public void close() {
            channel.add("close");
        }
    }
}
