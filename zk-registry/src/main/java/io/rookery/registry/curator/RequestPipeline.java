package io.rookery.registry.curator;

import io.rookery.registry.RegistryClosedException;
import io.rookery.registry.RegistryException;
import io.rookery.registry.TooLargeException;
import io.rookery.runtime.Stages;
import java.util.Comparator;
import java.util.List;
import java.util.Objects;
import java.util.PriorityQueue;
import java.util.Queue;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionStage;
import java.util.function.Function;
import org.apache.zookeeper.KeeperException.Code;
import org.apache.zookeeper.ZooKeeper;
import org.jspecify.annotations.Nullable;

/**
 * Sends requests in order, a bounded number at a time, and sends them again, still in order, after a lost connection
 * or session. Curator's own background retries would reorder them.
 *
 * <p>A request that was lost may have caused the loss, so it goes alone, and after a {@link OversizeDetector}. One that is too
 * large gives its place to its halves, or fails if it has none.
 */
final class RequestPipeline {
    /** Starts one asynchronous call, whose callback passes its code to {@code answer}. */
    interface AsyncCall<T> {
        void send(ZooKeeper handle, Answer<T> answer);
    }

    interface Answer<T> {
        /** The result is computed only if the code is final. */
        void accept(int code, Function<Code, T> result);
    }

    private final Queue<Entry<?>> waiting = new PriorityQueue<>(Comparator.comparingLong(entry -> entry.order));
    private final int maxInFlight;
    private final SizeLimits limits;
    private @Nullable ZooKeeper handle;
    private long connection;
    private long submitted;
    private int inFlight;
    // After one loss, all that is in flight is lost too, and must be back in the queue before anything is sent.
    private boolean collectingLosses;
    private boolean suspectInFlight;
    private boolean sending;
    private boolean closed;

    RequestPipeline(int maxInFlight, SizeLimits limits) {
        this.limits = limits;
        this.maxInFlight = maxInFlight;
    }

    <T> CompletionStage<T> submit(ZooKeeperRequest<T> request) {
        Entry<T> entry;
        synchronized (this) {
            if (closed) {
                return CompletableFuture.failedFuture(new RegistryClosedException());
            }
            entry = new Entry<>(submitted, request);
            // Its parts may each need a place in the order.
            submitted += request.items();
            waiting.add(entry);
        }
        sendWaiting();
        return entry.result;
    }

    /** Null holds the requests back. Otherwise, follow it with {@link #sendWaiting}. */
    synchronized void useHandle(@Nullable ZooKeeper connected) {
        handle = connected;
        if (connected != null) {
            connection++;
        }
    }

    static boolean isLoss(Code code) {
        return code == Code.CONNECTIONLOSS
                || code == Code.SESSIONEXPIRED
                || code == Code.SESSIONMOVED
                || code == Code.AUTHFAILED;
    }

    static <T> void complete(CompletableFuture<T> result, Code code, Function<Code, T> reader) {
        try {
            result.complete(reader.apply(code));
        } catch (RuntimeException denied) {
            result.completeExceptionally(denied);
        }
    }

    void close() {
        List<Entry<?>> dropped;
        synchronized (this) {
            closed = true;
            dropped = List.copyOf(waiting);
            waiting.clear();
        }
        dropped.forEach(entry -> entry.result.completeExceptionally(new RegistryClosedException()));
    }

    // One thread sends at a time, and outside the lock: a dying client runs callbacks under locks of its own.
    void sendWaiting() {
        while (true) {
            Entry<?> next;
            ZooKeeper target;
            long current;
            synchronized (this) {
                target = handle;
                current = connection;
                if (!hasRoomForNext() || target == null || !target.getState().isConnected()) {
                    return;
                }
                next = waiting.remove();
                inFlight++;
                suspectInFlight = next.oversizeDetector != null;
                sending = true;
            }
            next.sendOn(target, current);
            synchronized (this) {
                sending = false;
            }
        }
    }

    private boolean hasRoomForNext() {
        Entry<?> next = waiting.peek();
        return next != null
                && !sending
                && !collectingLosses
                && !suspectInFlight
                && inFlight < (next.oversizeDetector == null ? maxInFlight : 1);
    }

    /** Takes the entry out of flight, and queues what is to be sent in its place. */
    private void land(Entry<?> entry, boolean lost, List<Entry<?>> successors) {
        synchronized (this) {
            inFlight--;
            suspectInFlight = false;
            if (lost && Objects.equals(entry.sentOn, handle)) {
                // The client would keep what it is given now for its next connection, which nobody has checked.
                handle = null;
            }
            collectingLosses = (collectingLosses || lost) && inFlight > 0;
            if (!closed) {
                waiting.addAll(successors);
                return;
            }
        }
        successors.forEach(dropped -> dropped.result.completeExceptionally(new RegistryClosedException()));
    }

    private final class Entry<T> implements Answer<T> {
        private final long order;
        private final ZooKeeperRequest<T> request;
        private final CompletableFuture<T> result = new CompletableFuture<>();
        private volatile @Nullable ZooKeeper sentOn;
        // Set from its first loss on.
        private volatile @Nullable OversizeDetector oversizeDetector;
        private volatile long probedConnection = -1;

        Entry(long order, ZooKeeperRequest<T> request) {
            this.order = order;
            this.request = request;
        }

        void sendOn(ZooKeeper target, long current) {
            sentOn = target;
            try {
                int bytes = request.bytes().getAsInt();
                if (request.canSplit() && limits.shouldSplit(bytes)) {
                    land(this, false, halves());
                    return;
                }
                limits.check(request.path(), bytes, current);
                OversizeDetector open = oversizeDetector;
                if (open == null || probedConnection == current) {
                    request.call().send(target, this);
                } else {
                    open.probe(target, current).whenComplete((alive, failure) -> {
                        // A path that the client will not probe fails when it is sent.
                        onProbed(failure != null || alive, current);
                    });
                }
            } catch (IllegalArgumentException badPath) {
                fail(false, new RegistryException(String.valueOf(badPath.getMessage())));
            } catch (TooLargeException tooLarge) {
                fail(false, tooLarge);
            }
        }

        // It goes through the queue again, since the connection may be a new and unchecked one by now.
        private void onProbed(boolean alive, long probed) {
            probedConnection = alive ? probed : -1;
            land(this, !alive, List.of(this));
            sendWaiting();
        }

        @Override
        public void accept(int number, Function<Code, T> reader) {
            Code code = Code.get(number);
            if (isLoss(code)) {
                onLost();
                sendWaiting();
            } else {
                land(this, false, List.of());
                sendWaiting();
                complete(result, code, reader);
            }
        }

        private void onLost() {
            OversizeDetector open = oversizeDetector;
            if (open == null) {
                oversizeDetector = new OversizeDetector(request, limits);
                land(this, true, List.of(this));
            } else if (request.canSplit() && request.reply() != ZooKeeperRequest.Reply.SMALL) {
                // Splitting a read does no harm, so it needs no proof.
                List<Entry<?>> halves = halves();
                halves.forEach(half -> half.oversizeDetector = new OversizeDetector(half.request, limits));
                land(this, true, halves);
            } else if (open.blamesReply()) {
                fail(true, limits.replyTooLarge(request.path()));
            } else {
                land(this, true, List.of(this));
            }
        }

        private List<Entry<?>> halves() {
            ZooKeeperRequest.Halves<T> halves = request.halves().get();
            var first = new Entry<>(order, halves.first());
            var second = new Entry<>(order + halves.first().items(), halves.second());
            first.result.thenCombine(second.result, halves.join()).whenComplete((joined, failure) -> {
                if (failure == null) {
                    result.complete(joined);
                } else {
                    result.completeExceptionally(Stages.cause(failure));
                }
            });
            return List.of(first, second);
        }

        private void fail(boolean lost, RegistryException failure) {
            land(this, lost, List.of());
            result.completeExceptionally(failure);
        }
    }
}
