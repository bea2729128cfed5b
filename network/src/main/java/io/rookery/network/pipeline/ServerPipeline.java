package io.rookery.network.pipeline;

import io.netty.buffer.ByteBuf;
import io.rookery.network.BrokerRequests;
import io.rookery.network.FlowControl;
import io.rookery.network.Peer;
import io.rookery.network.Reply;
import io.rookery.network.RequestContext;
import io.rookery.network.Session;
import io.rookery.protocol.MalformedMessageException;
import io.rookery.protocol.Principal;
import io.rookery.protocol.message.Request;
import io.rookery.protocol.message.RequestHeader;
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
public final class ServerPipeline implements FlowControl {
    /** The size of the smallest buffer that a socket is read into. */
    public static final int MIN_FRAME_MEMORY_BYTES = 4096;

    private static final Logger LOG = LoggerFactory.getLogger(ServerPipeline.class);
    // Past this, the client is not reading its replies, and serving more requests would only pile them up.
    private static final int MAX_UNSENT_BYTES = 1 << 20;
    // Heap counts in whole steps, so an ordinary long poll never touches the budget that all loops share. What is left
    // over is within each connection's allowance.
    private static final int HEAP_STEP_BYTES = 4096;

    /** How much may be read and not yet answered. */
    public record InFlightLimits(int requests, long bytes) {}

    private enum State {
        OPEN,
        PEER_GONE,
        FINISHED
    }

    private final Peer peer;
    private final Session session;
    private final ConnectionChannel channel;
    private final InFlightLimits limits;
    private final DisconnectLog log;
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
    private long largestFrameBytes;
    private long reportedFrameBytes;
    private long unflushedBytes;
    private long unsentBytes;

    /** The task runs once the session has been told of the close. */
    public ServerPipeline(
            Peer peer,
            Session session,
            ConnectionChannel channel,
            InFlightLimits limits,
            DisconnectLog log,
            Runnable onFinished) {
        this.peer = peer;
        this.session = session;
        this.channel = channel;
        this.limits = limits;
        this.log = log;
        this.onFinished = onFinished;
    }

    /** See {@link RequestContext#repliesSent}. */
    public long repliesSent() {
        return unsentBytes == 0 ? answered : sent;
    }

    /** Whether it is the broker that keeps the peer waiting. */
    public boolean isBusy() {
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
    public void receive(ByteBuf frame, long repliesSentBefore) {
        if (state != State.OPEN) {
            frame.release();
            return;
        }
        // Even a tiny frame may keep the whole buffer that it was read into.
        int memory = Math.max(MIN_FRAME_MEMORY_BYTES, frame.readableBytes());
        InFlightRequest inFlight;
        try {
            inFlight = new InFlightRequest(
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
        waiting.add(inFlight);
        frameBytes += memory;
        largestFrameBytes = Math.max(largestFrameBytes, memory);
        bytesInFlight += inFlight.sizeInBytes();
        advance();
    }

    public void flush() {
        if (unflushedBytes > 0 && state == State.OPEN) {
            long bytes = unflushedBytes;
            long replies = answered;
            unflushedBytes = 0;
            channel.flush(() -> onSent(bytes, replies));
        }
    }

    /** What the peer sent before it left is still served, for it may not have wanted an answer. */
    public void peerClosed() {
        if (state == State.OPEN) {
            state = State.PEER_GONE;
            channel.close();
            session.endWaits(true);
            advance();
        }
    }

    public void abort() {
        finish(true);
    }

    public void fail(Throwable failure) {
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
        } else if (state == State.OPEN
                && !waiting.isEmpty()
                && waiting.getLast().mayAcknowledge()) {
            // Records' locks run out while their acknowledgement stands behind a fetch that waits.
            session.endWaits(false);
        }
    }

    private boolean mayHandOver(InFlightRequest next) {
        if (state == State.OPEN && unsentBytes > MAX_UNSENT_BYTES) {
            return false;
        }
        return serving.isEmpty()
                || (state == State.PEER_GONE && !serving.getLast().holdsUpAfterClose())
                || (next.mayOverlap(serving.element()) && serving.size() < limits.requests());
    }

    private void handOver(InFlightRequest inFlight) {
        frameBytes -= inFlight.context().memory();
        serving.add(inFlight);
        Request<?> request = inFlight.decode();
        channel.setBroker(BrokerRequests.includes(inFlight.context(), request));
        CompletableFuture<Reply> stage =
                session.handle(inFlight.context(), request).toCompletableFuture();
        if (stage.isDone()) {
            inFlight.complete(stage.join());
            return;
        }
        inFlight.await(stage, HeapEstimate.of(inFlight.context(), request, inFlight.sizeInBytes()));
        heapBytes += inFlight.heapBytes();
        if (state == State.PEER_GONE) {
            session.endWaits(true);
        }
        stage.whenComplete((reply, failure) -> {
            if (failure != null) {
                peer.loop().execute(() -> fail(Stages.cause(failure)));
            } else if (inFlight.complete(reply)) {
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

    private void send(InFlightRequest inFlight, Reply reply) {
        bytesInFlight -= inFlight.sizeInBytes();
        heapBytes -= inFlight.heapBytes();
        answered++;
        if (state != State.OPEN) {
            InFlightRequest.release(reply);
        } else if (reply instanceof Reply.Answer answer) {
            int bytes = channel.write(inFlight.replyHeader(), answer.response());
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
        long oneFrameBytes = Math.min(frameBytes, largestFrameBytes);
        if (change != 0 || oneFrameBytes != reportedFrameBytes) {
            reportedBytes = bytes;
            reportedFrameBytes = oneFrameBytes;
            channel.queued(change, oneFrameBytes);
        }
        if (state == State.OPEN) {
            regulateReading();
        }
    }

    // Reading resumes only at half the limits, because each change is a system call.
    private void regulateReading() {
        long requests = received - answered;
        capped = capped
                ? requests > limits.requests() / 2 || bytesInFlight > limits.bytes() / 2
                : requests >= limits.requests() || bytesInFlight >= limits.bytes();
        // Only the connection's own progress ends a pause, so connections never wait for each other.
        boolean paused = capped || muted || (reportedBytes > 0 && isPilingUp() && channel.isMemoryShort());
        if (reading == paused) {
            reading = !paused;
            channel.setReading(reading);
        }
    }

    // A lone request that waits is no pile, and reading on is how its connection's close is seen.
    private boolean isPilingUp() {
        return frameBytes > 0 || serving.size() > 1;
    }

    private void abandon(InFlightRequest inFlight) {
        inFlight.abandon();
        inFlight.afterWait(() -> peer.loop().execute(() -> {
            heapBytes -= inFlight.heapBytes();
            regulate();
        }));
    }

    private void finish(boolean aborted) {
        if (state == State.FINISHED) {
            return;
        }
        state = State.FINISHED;
        for (InFlightRequest unserved : waiting) {
            frameBytes -= unserved.context().memory();
            unserved.discardFrame();
        }
        waiting.clear();
        serving.forEach(this::abandon);
        serving.clear();
        channel.close();
        try {
            session.closed(aborted);
        } finally {
            regulate();
            onFinished.run();
        }
    }
}
