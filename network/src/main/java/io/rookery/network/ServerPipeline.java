package io.rookery.network;

import io.netty.buffer.ByteBuf;
import io.rookery.protocol.MalformedMessageException;
import io.rookery.protocol.Principal;
import io.rookery.protocol.Request;
import io.rookery.protocol.RequestHeader;
import io.rookery.runtime.Stages;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicBoolean;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * The rules of one accepted connection: when a request is handed to the session, in what order replies leave, and when
 * to stop reading. It lives on the peer's loop.
 */
final class ServerPipeline implements FlowControl {
    private static final Logger LOG = LoggerFactory.getLogger(ServerPipeline.class);
    // Past this, the client is not reading its replies, and serving more requests would only pile them up.
    private static final int MAX_UNSENT_BYTES = 1 << 20;
    // Heap counts in whole steps, so an ordinary long poll never touches the budget that all loops share. What is left
    // over is within each connection's allowance.
    private static final int HEAP_STEP_BYTES = 4096;

    /** How much may be read and not yet answered. */
    record Caps(int requests, long bytes) {}

    private enum State {
        OPEN,
        PEER_GONE,
        FINISHED
    }

    private final Peer peer;
    private final Session session;
    private final ConnectionChannel wire;
    private final Caps caps;
    private final HangUpLog log;
    private final Runnable onFinished;
    private final Deque<InFlightRequest> waiting = new ArrayDeque<>(2);
    private final Deque<InFlightRequest> serving = new ArrayDeque<>(2);
    private final AtomicBoolean wakeUpPending = new AtomicBoolean();
    private final Runnable wakeUpTask = this::onWakeUp;

    private State state = State.OPEN;
    private boolean reading = true;
    private boolean capped;
    private boolean muted;
    private long received;
    private long answered;
    private long sent;
    private long bytesInFlight;
    // Of the frames that wait here, and of the requests that the session keeps.
    private long frameBytes;
    private long heapBytes;
    private long reportedBytes;
    private long unflushedBytes;
    private long unsentBytes;

    /** The task runs once the session has been told of the close. */
    ServerPipeline(Peer peer, Session session, ConnectionChannel wire, Caps caps, HangUpLog log, Runnable onFinished) {
        this.peer = peer;
        this.session = session;
        this.wire = wire;
        this.caps = caps;
        this.log = log;
        this.onFinished = onFinished;
    }

    /** See {@link RequestContext#repliesSent}. */
    long repliesSent() {
        return unsentBytes == 0 ? answered : sent;
    }

    /** Whether it is the broker that keeps the peer waiting. */
    boolean isBusy() {
        return muted || !serving.isEmpty();
    }

    @Override
    public void keep(long change) {
        frameBytes += change;
        regulate();
        if (state == State.PEER_GONE && frameBytes == 0) {
            wakeUp();
        }
    }

    @Override
    public void setMuted(boolean muted) {
        this.muted = muted;
        regulate();
        if (!muted) {
            wakeUp();
        }
    }

    /** Takes over a frame. Replies that are ready at once wait for {@link #flush}. */
    void receive(ByteBuf frame, long repliesSentBefore) {
        if (state != State.OPEN) {
            frame.release();
            return;
        }
        // Even a tiny frame may keep the whole buffer that it was read into.
        int memory = Math.max(FrameReader.MIN_READ_BYTES, frame.readableBytes());
        InFlightRequest exchange;
        try {
            exchange = new InFlightRequest(
                    new RequestContext(
                            peer,
                            Principal.ANONYMOUS,
                            RequestHeader.read(frame),
                            received++,
                            repliesSentBefore,
                            memory,
                            this),
                    frame);
        } catch (MalformedMessageException malformed) {
            frame.release();
            fail(malformed);
            return;
        }
        waiting.add(exchange);
        frameBytes += memory;
        bytesInFlight += exchange.sizeInBytes();
        advance();
    }

    void flush() {
        if (unflushedBytes > 0 && state == State.OPEN) {
            long bytes = unflushedBytes;
            long replies = answered;
            unflushedBytes = 0;
            wire.flush(() -> onSent(bytes, replies));
        }
    }

    /** What the peer sent before it left is still served, for it may not have wanted an answer. */
    void peerClosed() {
        if (state == State.OPEN) {
            state = State.PEER_GONE;
            wire.close();
            session.endWaits(true);
            advance();
        }
    }

    void abort() {
        finish(true);
    }

    void fail(Throwable failure) {
        if (state == State.FINISHED) {
            return;
        }
        if (failure instanceof MalformedMessageException) {
            hangUp(String.valueOf(failure.getMessage()));
        } else {
            LOG.error("Closing the connection from {} on {} after a failure", peer.host(), peer.listener(), failure);
            abort();
        }
    }

    private void hangUp(String reason) {
        log.tell(peer, reason);
        abort();
    }

    private void advance() {
        try {
            sendReadyReplies();
            while (!waiting.isEmpty() && mayHandOver(waiting.element())) {
                handOver(waiting.remove());
                sendReadyReplies();
            }
        } catch (RuntimeException | OutOfMemoryError failure) {
            fail(failure);
        }
        regulate();
        if (state == State.PEER_GONE && frameBytes == 0) {
            // Not before the session has released them all, so that a spent budget can still have them dropped.
            finish(false);
        } else if (state == State.OPEN && !reading && !waiting.isEmpty()) {
            // The close of a connection that is not read goes unseen, so nothing may wait long in front.
            session.endWaits(false);
        }
    }

    private boolean mayHandOver(InFlightRequest next) {
        if (state == State.OPEN && unsentBytes > MAX_UNSENT_BYTES) {
            return false;
        }
        return serving.isEmpty()
                || (state == State.PEER_GONE && !serving.getLast().holdsUpAfterClose())
                || (next.isProduce() && serving.element().isProduce() && serving.size() < caps.requests());
    }

    private void handOver(InFlightRequest exchange) {
        frameBytes -= exchange.call().memory();
        serving.add(exchange);
        Request<?> request = exchange.decode();
        wire.setBroker(BrokerRequests.includes(exchange.call(), request));
        CompletableFuture<Reply> stage =
                session.handle(exchange.call(), request).toCompletableFuture();
        if (stage.isDone()) {
            exchange.complete(stage.join());
            return;
        }
        exchange.await(stage, HeapEstimate.of(exchange.call(), request, exchange.sizeInBytes()));
        heapBytes += exchange.heapBytes();
        if (state == State.PEER_GONE) {
            session.endWaits(true);
        }
        stage.whenComplete((reply, failure) -> {
            if (failure != null) {
                peer.loop().execute(() -> fail(Stages.cause(failure)));
            } else if (exchange.complete(reply)) {
                wakeUp();
            }
        });
    }

    // Even on the loop this is a task: it gathers the turn's replies into one write, and it keeps the session from
    // being called under whatever lock the completing code holds.
    private void wakeUp() {
        if (wakeUpPending.compareAndSet(false, true)) {
            peer.loop().execute(wakeUpTask);
        }
    }

    private void onWakeUp() {
        wakeUpPending.set(false);
        advance();
        flush();
    }

    private void sendReadyReplies() {
        while (!serving.isEmpty()) {
            Reply reply = serving.element().reply();
            if (reply == null) {
                return;
            }
            send(serving.remove(), reply);
        }
    }

    private void send(InFlightRequest exchange, Reply reply) {
        bytesInFlight -= exchange.sizeInBytes();
        heapBytes -= exchange.heapBytes();
        answered++;
        if (state != State.OPEN) {
            InFlightRequest.release(reply);
        } else if (reply instanceof Reply.Answer answer) {
            int bytes = wire.write(exchange.replyHeader(), answer.response());
            unflushedBytes += bytes;
            unsentBytes += bytes;
        } else if (reply instanceof Reply.HangUp hangUp) {
            hangUp(hangUp.reason());
        }
    }

    private void onSent(long bytes, long replies) {
        if (unsentBytes > MAX_UNSENT_BYTES && !waiting.isEmpty()) {
            wakeUp();
        }
        unsentBytes -= bytes;
        sent = replies;
    }

    private void regulate() {
        long bytes = frameBytes + heapBytes - heapBytes % HEAP_STEP_BYTES;
        long change = bytes - reportedBytes;
        if (change != 0) {
            reportedBytes = bytes;
            wire.queued(change);
        }
        if (state == State.OPEN) {
            regulateReading();
        }
    }

    // Reading resumes only at half the caps, because each change is a system call.
    private void regulateReading() {
        long requests = received - answered;
        capped = capped
                ? requests > caps.requests() / 2 || bytesInFlight > caps.bytes() / 2
                : requests >= caps.requests() || bytesInFlight >= caps.bytes();
        // Only the connection's own progress ends a pause, so connections never wait for each other.
        boolean paused = capped || muted || (reportedBytes > 0 && isPilingUp() && wire.isMemoryShort());
        if (reading == paused) {
            reading = !paused;
            wire.setReading(reading);
        }
    }

    // A lone request that waits is no pile, and reading on is how its connection's close is seen.
    private boolean isPilingUp() {
        return frameBytes > 0 || serving.size() > 1;
    }

    private void abandon(InFlightRequest exchange) {
        exchange.abandon();
        exchange.afterWait(() -> peer.loop().execute(() -> {
            heapBytes -= exchange.heapBytes();
            regulate();
        }));
    }

    private void finish(boolean aborted) {
        if (state == State.FINISHED) {
            return;
        }
        state = State.FINISHED;
        for (InFlightRequest unserved : waiting) {
            frameBytes -= unserved.call().memory();
            unserved.discardFrame();
        }
        waiting.clear();
        serving.forEach(this::abandon);
        serving.clear();
        wire.close();
        try {
            session.closed(aborted);
        } finally {
            regulate();
            onFinished.run();
        }
    }
}
