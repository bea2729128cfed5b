package io.rookery.registry.curator;

import io.rookery.registry.RegistryClosedException;
import io.rookery.registry.RegistryException;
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
 */
final class Pipeline {
    /** Starts one asynchronous call, whose callback passes its code to {@code answer}. */
    interface Request<T> {
        void send(ZooKeeper handle, Answer<T> answer);
    }

    interface Answer<T> {
        /** The result is computed only if the code is final. */
        void accept(int code, Function<Code, T> result);
    }

    private final Queue<Entry<?>> waiting = new PriorityQueue<>(Comparator.comparingLong(entry -> entry.order));
    private final int maxInFlight;
    private @Nullable ZooKeeper handle;
    private long submitted;
    private int inFlight;
    // After one loss, all that is in flight is lost too, and must be back in the queue before anything is sent.
    private boolean collectingLosses;
    private boolean sending;
    private boolean closed;

    Pipeline(int maxInFlight) {
        this.maxInFlight = maxInFlight;
    }

    <T> CompletionStage<T> submit(Request<T> request) {
        Entry<T> entry;
        synchronized (this) {
            if (closed) {
                return CompletableFuture.failedFuture(new RegistryClosedException());
            }
            entry = new Entry<>(submitted++, request);
            waiting.add(entry);
        }
        sendWaiting();
        return entry.result;
    }

    /** Null holds the requests back. Otherwise, follow it with {@link #sendWaiting}. */
    synchronized void useHandle(@Nullable ZooKeeper connected) {
        handle = connected;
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
            synchronized (this) {
                target = handle;
                boolean hasRoom = !sending && !collectingLosses && inFlight < maxInFlight;
                if (!hasRoom
                        || waiting.isEmpty()
                        || target == null
                        || !target.getState().isConnected()) {
                    return;
                }
                next = waiting.remove();
                inFlight++;
                sending = true;
            }
            next.sendOn(target);
            synchronized (this) {
                sending = false;
            }
        }
    }

    /** Returns whether the entry will be sent again. */
    private synchronized boolean land(Entry<?> entry, boolean lost) {
        inFlight--;
        if (lost && Objects.equals(entry.sentOn, handle)) {
            // The client would keep what it is given now for its next connection, which nobody has checked.
            handle = null;
        }
        collectingLosses = (collectingLosses || lost) && inFlight > 0;
        return lost && !closed && waiting.add(entry);
    }

    private final class Entry<T> implements Answer<T> {
        private final long order;
        private final Request<T> request;
        private final CompletableFuture<T> result = new CompletableFuture<>();
        private volatile @Nullable ZooKeeper sentOn;

        Entry(long order, Request<T> request) {
            this.order = order;
            this.request = request;
        }

        void sendOn(ZooKeeper target) {
            sentOn = target;
            try {
                request.send(target, this);
            } catch (IllegalArgumentException badPath) {
                land(this, false);
                result.completeExceptionally(new RegistryException(String.valueOf(badPath.getMessage())));
            }
        }

        @Override
        public void accept(int number, Function<Code, T> reader) {
            Code code = Code.get(number);
            boolean lost = isLoss(code);
            boolean requeued = land(this, lost);
            sendWaiting();
            if (!lost) {
                complete(result, code, reader);
            } else if (!requeued) {
                result.completeExceptionally(new RegistryClosedException());
            }
        }
    }
}
