package io.rookery.replication.fetch;

import static java.util.concurrent.CompletableFuture.completedFuture;

import io.rookery.protocol.ApiException;
import io.rookery.protocol.ErrorCode;
import io.rookery.protocol.message.FetchRequest;
import io.rookery.protocol.message.FetchResponse;
import io.rookery.replication.replica.ClusterView;
import io.rookery.replication.replica.Replicas;
import io.rookery.runtime.Environment;
import io.rookery.runtime.RateLimit;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;
import java.util.function.ObjLongConsumer;

/** Serves Fetch requests, with records as they are stored, less those that have expired. Any thread may call it. */
public final class FetchService {
    private static final int OPENING_EPOCH = 0;
    private static final int SESSIONLESS_EPOCH = -1;
    private static final long SWEEP_MILLIS = 60_000;
    private static final long HURRY_FOR_MILLIS = 1000;
    private static final long HURRIED_WAIT_MILLIS = 10;

    private final FetchLimits limits;
    private final RateLimit throttle;
    private final Environment environment;
    private final FetchSessionCache sessions;
    private final PartitionReader reader;
    private volatile long hurryUntilMillis;

    public FetchService(FetchLimits limits, Replicas replicas, ClusterView cluster, Environment environment) {
        this.limits = limits;
        this.environment = environment;
        this.throttle = new RateLimit(environment.clock());
        this.sessions = new FetchSessionCache(limits, throttle, environment);
        this.reader = new PartitionReader(replicas, cluster, limits.rackAware(), environment.clock());
        environment.scheduler().every(SWEEP_MILLIS, environment.scheduler().workers(), sessions::closeStale);
    }

    /** A fetch that is being held feels the new rate when its wait ends, at the latest. */
    public void throttle(long bytesPerSecond) {
        throttle.set(bytesPerSecond);
    }

    /** The one listener gets a topic's name, and how many of its expired records an answer moves a consumer past. */
    public void onExpired(ObjLongConsumer<String> listener) {
        reader.onExpired(listener);
    }

    /** Called on the loop of the connection. */
    public PendingFetch fetch(
            FetchRequest request, int version, FetchOrigin origin, FetchListener listener, Executor loop) {
        var params = FetchParams.of(request, version, origin, limits.maxResponseBytes());
        boolean incremental = request.sessionEpoch() != OPENING_EPOCH && request.sessionEpoch() != SESSIONLESS_EPOCH;
        FetchSession session;
        try {
            session = incremental
                    ? sessions.resume(request.sessionId(), request.sessionEpoch(), params)
                    : open(request, params);
        } catch (ApiException refusal) {
            return new PendingFetch(completedFuture(refusal(refusal.code())), () -> {});
        }
        var fetch = new WaitingFetch(
                params,
                session,
                incremental,
                reader,
                new WaitingFetch.Threads(loop, environment.scheduler()),
                listener);
        CompletableFuture<FetchResponse> answer = fetch.start(request, () -> maxWaitMillis(request, params));
        if (session.id() == FetchSession.NO_ID) {
            answer.whenComplete((response, failure) -> session.close());
        }
        return new PendingFetch(answer, fetch::expire);
    }

    /**
     * A follower cannot add a partition while its fetch is held, and the first writes to that partition would wait as
     * long. So after this broker takes a lead, followers' fetches are held only briefly.
     */
    public void expectNewPartitionsFrom(Set<Integer> followers) {
        if (!followers.isEmpty()) {
            hurryUntilMillis = environment.clock().monotonicMillis() + HURRY_FOR_MILLIS;
            sessions.sessionsOf(followers).forEach(FetchSession::hurry);
        }
    }

    private long maxWaitMillis(FetchRequest request, FetchParams params) {
        boolean hurried = params.isFromFollower() && environment.clock().monotonicMillis() < hurryUntilMillis;
        return hurried ? Math.min(request.maxWaitMs(), HURRIED_WAIT_MILLIS) : request.maxWaitMs();
    }

    private FetchSession open(FetchRequest request, FetchParams params) {
        if (request.sessionId() != FetchSession.NO_ID) {
            sessions.closeFor(params, request.sessionId());
        }
        Optional<FetchSession> cached =
                request.sessionEpoch() == OPENING_EPOCH && !request.topics().isEmpty()
                        ? sessions.open(params)
                        : Optional.empty();
        return cached.orElseGet(() -> new FetchSession(FetchSession.NO_ID, params, limits.rackAware(), throttle));
    }

    static FetchResponse refusal(ErrorCode error) {
        return FetchResponse.builder().errorCode(error).build();
    }
}
