package io.rookery.api.peer;

import io.rookery.protocol.Address;
import io.rookery.protocol.ApiException;
import io.rookery.protocol.ErrorCode;
import io.rookery.protocol.message.RequestChannel;
import io.rookery.runtime.Clock;
import io.rookery.runtime.Stages;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Queue;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.atomic.AtomicBoolean;
import org.jspecify.annotations.Nullable;

/**
 * The calling side of one connection. While calls are unanswered, one request waits at the other broker to bring their
 * answers back. The link ends with its connection, since the answers are known only there. The channel's loop owns its
 * state.
 */
final class PeerLink<C, A> {
    // The older of two is answered as soon as the newer arrives, so a call waits for the network and never for a call.
    private static final int MAX_OPEN_REQUESTS = 2;
    private static final long FIRST_PAUSE_MILLIS = 20;
    private static final long LONGEST_PAUSE_MILLIS = 1000;

    private record Unsent<C, A>(C call, CompletableFuture<A> answer) {}

    private record Failure(ApiException reason, long atMillis, long pauseMillis) {}

    private final Address address;
    private final RequestChannel channel;
    private final CallFormat<C, A> format;
    private final Clock clock;
    private final Queue<Unsent<C, A>> unsent = new ConcurrentLinkedQueue<>();
    private final AtomicBoolean wakeUpPending = new AtomicBoolean();
    private final Map<Long, CompletableFuture<A>> unanswered = new LinkedHashMap<>();
    private long nextNumber;
    private int openRequests;
    private long pauseAfterFailureMillis;
    private volatile @Nullable Failure failure;

    /** A broker of an earlier release hangs up at once, so the pause grows with each link that gets no response. */
    PeerLink(Address address, RequestChannel channel, CallFormat<C, A> format, Clock clock, long lastPauseMillis) {
        this.address = address;
        this.channel = channel;
        this.format = format;
        this.clock = clock;
        pauseAfterFailureMillis = Math.min(LONGEST_PAUSE_MILLIS, Math.max(FIRST_PAUSE_MILLIS, 2 * lastPauseMillis));
        channel.onBrokenWhileIdle(
                () -> fail(ErrorCode.NETWORK_EXCEPTION, "The connection to " + address + " has broken."));
    }

    Address address() {
        return address;
    }

    /** Until then, a link that has failed refuses calls for the same reason. */
    boolean isDueForReplacement() {
        Failure ended = failure;
        return ended != null && clock.monotonicMillis() >= ended.atMillis() + ended.pauseMillis();
    }

    long pauseMillis() {
        Failure ended = failure;
        return ended == null ? 0 : ended.pauseMillis();
    }

    CompletableFuture<A> send(C call) {
        var answer = new CompletableFuture<A>();
        unsent.add(new Unsent<>(call, answer));
        if (wakeUpPending.compareAndSet(false, true)) {
            channel.loop().execute(() -> {
                wakeUpPending.set(false);
                advance();
            });
        }
        return answer;
    }

    void close() {
        channel.loop().execute(() -> fail(ErrorCode.NETWORK_EXCEPTION, "The connection to " + address + " is closed."));
    }

    private void advance() {
        while (failure == null && openRequests < MAX_OPEN_REQUESTS) {
            long firstNumber = nextNumber;
            List<C> calls = takeUnsent();
            if (calls.isEmpty() && (openRequests > 0 || unanswered.isEmpty())) {
                return;
            }
            openRequests++;
            format.send(channel, firstNumber, calls).whenComplete(this::receive);
        }
        Failure ended = failure;
        if (ended != null) {
            // Whatever a refused caller sends next waits for the next turn, or this one might never end.
            for (int left = unsent.size(); left > 0; left--) {
                unsent.remove().answer().completeExceptionally(ended.reason());
            }
        }
    }

    private List<C> takeUnsent() {
        List<C> calls = new ArrayList<>();
        long bytes = 0;
        while (bytes < CallFormat.FULL_BYTES && !unsent.isEmpty()) {
            Unsent<C, A> next = unsent.remove();
            if (!next.answer().isDone()) {
                calls.add(next.call());
                bytes += format.sizeOf(next.call());
                unanswered.put(nextNumber++, next.answer());
            }
        }
        return calls;
    }

    private void receive(CallFormat.@Nullable Answers<A> response, @Nullable Throwable broken) {
        openRequests--;
        if (response == null) {
            fail(
                    ErrorCode.NETWORK_EXCEPTION,
                    (broken == null ? "No answer" : Stages.cause(broken).getMessage())
                            + ". If that broker runs an earlier release, upgrade it.");
        } else if (response.error() != ErrorCode.NONE) {
            fail(response.error(), "The broker at " + address + " answers " + response.error() + ".");
        } else {
            pauseAfterFailureMillis = 0;
            for (int index = 0; index < response.numbers().size(); index++) {
                CompletableFuture<A> answer =
                        unanswered.remove(response.numbers().get(index));
                if (answer != null) {
                    answer.complete(response.answers().get(index));
                }
            }
            advance();
        }
    }

    private void fail(ErrorCode code, String message) {
        if (failure != null) {
            return;
        }
        var reason = new ApiException(code, message);
        failure = new Failure(reason, clock.monotonicMillis(), pauseAfterFailureMillis);
        // Left open, the channel would send its next request over a new connection, past those that were lost.
        channel.close();
        unanswered.values().forEach(answer -> answer.completeExceptionally(reason));
        unanswered.clear();
        advance();
    }
}
