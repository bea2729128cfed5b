package io.rookery.network.pipeline;

import io.netty.buffer.ByteBuf;
import io.rookery.protocol.Address;
import io.rookery.protocol.MalformedMessageException;
import io.rookery.protocol.message.Request;
import io.rookery.protocol.message.RequestChannel;
import io.rookery.protocol.message.RequestHeader;
import io.rookery.protocol.message.Response;
import io.rookery.runtime.Timer;
import java.io.IOException;
import java.util.ArrayDeque;
import java.util.List;
import java.util.Objects;
import java.util.Queue;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionStage;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.Executor;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Consumer;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The rules of a connection to another broker: order, matching answers to requests, the time-out and reconnecting. */
public final class ClientPipeline implements RequestChannel {
    /** Whom to talk to, under what name, and how patiently. */
    public record Target(Address address, String clientId, int timeoutMillis) {}

    private record PendingRequest<R extends Response>(
            Request<R> request, RequestHeader header, CompletableFuture<R> answer) {
        R decode(ByteBuf frame) {
            return header.readResponse(request, frame);
        }

        void complete(R response) {
            if (!answer.complete(response)) {
                response.release();
            }
        }
    }

    private final Target target;
    private final ConnectionLoop loop;
    private final Connector connector;
    private final Consumer<ClientPipeline> onClosed;
    private final Queue<PendingRequest<?>> unsent = new ConcurrentLinkedQueue<>();
    private final AtomicInteger correlationIds = new AtomicInteger();
    private final AtomicBoolean wakeUpPending = new AtomicBoolean();
    private volatile Runnable idleBreakListener = () -> {};
    private volatile boolean closed;
    private @Nullable Connection connection;

    public ClientPipeline(Target target, ConnectionLoop loop, Connector connector, Consumer<ClientPipeline> onClosed) {
        this.target = target;
        this.loop = loop;
        this.connector = connector;
        this.onClosed = onClosed;
    }

    @Override
    public <R extends Response> CompletionStage<R> send(Request<R> request, int version) {
        var answer = new CompletableFuture<R>();
        var header = new RequestHeader(request.api(), version, correlationIds.getAndIncrement(), target.clientId());
        unsent.add(new PendingRequest<>(request, header, answer));
        wakeUp();
        return answer;
    }

    @Override
    public void onBrokenWhileIdle(Runnable listener) {
        idleBreakListener = listener;
    }

    @Override
    public Executor loop() {
        return loop;
    }

    @Override
    public void close() {
        closed = true;
        onClosed.accept(this);
        wakeUp();
    }

    private void wakeUp() {
        if (wakeUpPending.compareAndSet(false, true) && !loop.offer(this::onWakeUp)) {
            wakeUpPending.set(false);
            refuseUnsent(closedChannel());
        }
    }

    private void onWakeUp() {
        wakeUpPending.set(false);
        if (closed) {
            if (connection != null) {
                connection.end(closedChannel());
            }
            refuseUnsent(closedChannel());
        } else if (!unsent.isEmpty()) {
            try {
                if (connection == null) {
                    connection = new Connection();
                }
                connection.writeUnsent();
            } catch (IOException noSocket) {
                refuseUnsent(noSocket);
            }
        }
    }

    private void refuseUnsent(IOException failure) {
        // Whatever a refused caller sends next waits for the next turn, or this one might never end.
        List<PendingRequest<?>> refused =
                Stream.generate(unsent::poll).takeWhile(Objects::nonNull).toList();
        for (PendingRequest<?> each : refused) {
            each.request().release();
            each.answer().completeExceptionally(failure);
        }
    }

    private IOException closedChannel() {
        return new IOException("The channel to " + target.address() + " is closed");
    }

    private final class Connection implements Connector.Receiver {
        private final Queue<PendingRequest<?>> awaited = new ArrayDeque<>();
        private final ConnectionChannel channel;
        private @Nullable Timer timer;
        private long waitingSince;
        private boolean ended;

        Connection() throws IOException {
            channel = connector.connect(this);
        }

        void writeUnsent() {
            int alreadyAwaited = awaited.size();
            if (alreadyAwaited == 0) {
                waitingSince = loop.monotonicMillis();
            }
            for (PendingRequest<?> next = unsent.poll(); next != null; next = unsent.poll()) {
                try {
                    channel.write(next.header(), next.request());
                    awaited.add(next);
                } catch (RuntimeException | OutOfMemoryError failure) {
                    next.answer()
                            .completeExceptionally(new IOException(
                                    "Cannot encode a " + next.header().api() + " request", failure));
                }
            }
            if (awaited.size() > alreadyAwaited) {
                channel.flush(() -> {});
                if (timer == null) {
                    timer = loop.after(target.timeoutMillis(), this::checkTime);
                }
            }
        }

        @Override
        public void receive(ByteBuf frame) {
            try {
                PendingRequest<?> oldest = awaited.peek();
                if (oldest == null) {
                    throw new MalformedMessageException("an answer came that nothing asked for");
                }
                answer(oldest, frame);
            } catch (MalformedMessageException malformed) {
                broken(malformed);
            } finally {
                frame.release();
            }
        }

        @Override
        public void broken(Throwable cause) {
            if (!ended) {
                boolean idle = awaited.isEmpty();
                end(new IOException("The connection to " + target.address() + " failed: " + cause.getMessage(), cause));
                if (idle) {
                    idleBreakListener.run();
                }
            }
        }

        void end(IOException failure) {
            ended = true;
            connection = null;
            if (timer != null) {
                timer.cancel();
            }
            channel.close();
            while (!awaited.isEmpty()) {
                awaited.remove().answer().completeExceptionally(failure);
            }
        }

        private <R extends Response> void answer(PendingRequest<R> oldest, ByteBuf frame) {
            R response = oldest.decode(frame);
            awaited.remove();
            waitingSince = loop.monotonicMillis();
            oldest.complete(response);
        }

        // One timer serves all requests: it is not moved when an answer comes, but looks again when it fires.
        private void checkTime() {
            timer = null;
            if (awaited.isEmpty()) {
                return;
            }
            long left = waitingSince + target.timeoutMillis() - loop.monotonicMillis();
            if (left > 0) {
                timer = loop.after(left, this::checkTime);
            } else {
                end(new IOException(target.address() + " did not answer within " + target.timeoutMillis() + " ms"));
            }
        }
    }
}
