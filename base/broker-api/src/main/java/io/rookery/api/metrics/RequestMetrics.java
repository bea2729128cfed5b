package io.rookery.api.metrics;

import io.rookery.network.Reply;
import io.rookery.network.RequestContext;
import io.rookery.network.Session;
import io.rookery.protocol.message.Api;
import io.rookery.protocol.message.Request;
import io.rookery.runtime.Clock;
import java.util.concurrent.CompletionStage;
import java.util.concurrent.atomic.LongAdder;
import java.util.stream.Stream;

/** Counts every request by its API, and times a sample: timing costs two readings of the clock and a callback. */
@SuppressWarnings("EnumOrdinal") // The index never leaves this class.
public final class RequestMetrics {
    // A prime, so that it seldom keeps step with a client's own cycles.
    private static final int TIMED_ONE_IN = 7;

    private final Clock clock;
    private final LongAdder[] counts =
            Stream.of(Api.values()).map(api -> new LongAdder()).toArray(LongAdder[]::new);
    private final Histogram[] durations =
            Stream.of(Api.values()).map(api -> new Histogram()).toArray(Histogram[]::new);

    RequestMetrics(Clock clock) {
        this.clock = clock;
    }

    /** The same session, with its requests counted. */
    public Session watch(Session session) {
        return new Watched(session);
    }

    public long count(Api api) {
        return counts[api.ordinal()].sum();
    }

    public Histogram durations(Api api) {
        return durations[api.ordinal()];
    }

    private final class Watched implements Session {
        private final Session session;
        private final byte[] untilTimed = new byte[counts.length];

        Watched(Session session) {
            this.session = session;
        }

        @Override
        public CompletionStage<Reply> handle(RequestContext call, Request<?> request) {
            int api = request.api().ordinal();
            counts[api].increment();
            if (untilTimed[api]-- > 0) {
                return session.handle(call, request);
            }
            untilTimed[api] = TIMED_ONE_IN - 1;
            long startNanos = clock.monotonicNanos();
            CompletionStage<Reply> reply = session.handle(call, request);
            reply.thenRun(() -> durations[api].add(clock.monotonicNanos() - startNanos));
            return reply;
        }

        @Override
        public void endWaits(boolean peerClosed) {
            session.endWaits(peerClosed);
        }

        @Override
        public void closed(boolean aborted) {
            session.closed(aborted);
        }
    }
}
