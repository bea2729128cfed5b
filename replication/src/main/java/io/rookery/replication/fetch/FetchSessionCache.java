package io.rookery.replication.fetch;

import io.rookery.protocol.ApiException;
import io.rookery.protocol.ErrorCode;
import io.rookery.protocol.FetchKey;
import io.rookery.runtime.Environment;
import io.rookery.runtime.RateLimit;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;

/**
 * The open fetch sessions, up to a limit. A follower's may push out a consumer's, and any may push out a stale one. A
 * fetch that goes on with its session takes only its slot's lock. The cache's, which comes first, is for changes of size.
 */
final class FetchSessionCache {
    private static final long STALE_MILLIS = 120_000;

    // A reader may name partitions that do not exist, so the broker's own do not bound this.
    private static final int MAX_CONSUMER_PARTITIONS = 250_000;

    private static final class CacheSlot {
        final FetchSession session;
        int nextEpoch = 1;
        // What the session may come to hold with its latest request.
        int needed;
        // Its part of the limit, which is no less. It changes under both locks.
        int reserved;
        boolean closed;
        volatile long usedMillis;

        CacheSlot(FetchSession session, long usedMillis) {
            this.session = session;
            this.usedMillis = usedMillis;
        }
    }

    private final FetchLimits limits;
    private final RateLimit throttle;
    private final Environment environment;
    private final Map<Integer, CacheSlot> slots = new ConcurrentHashMap<>();
    private int consumerPartitions;
    // No session is stale until then.
    private long nextStaleMillis = Long.MIN_VALUE;

    FetchSessionCache(FetchLimits limits, RateLimit throttle, Environment environment) {
        this.throttle = throttle;
        this.limits = limits;
        this.environment = environment;
    }

    /** Empty if there is no room; the reader then goes on with full fetches. */
    synchronized Optional<FetchSession> open(FetchParams params) {
        closeStale();
        if (slots.size() >= limits.maxSessions() && params.isFromFollower()) {
            slots.values().stream()
                    .filter(slot -> slot.session.replicaId() < 0)
                    .min(Comparator.comparingLong(slot -> slot.usedMillis))
                    .ifPresent(slot -> close(slot.session.id()));
        }
        if (slots.size() >= limits.maxSessions()
                || params.hasOverlongName()
                || !hasRoomFor(params, params.partitionCount())) {
            return Optional.empty();
        }
        int id;
        do {
            id = environment.random().nextInt(1, Integer.MAX_VALUE);
        } while (slots.containsKey(id));
        var session = new FetchSession(id, params, limits.rackAware(), throttle);
        var slot = new CacheSlot(session, environment.clock().monotonicMillis());
        reserve(slot, params.partitionCount());
        slots.put(id, slot);
        return Optional.of(session);
    }

    /** Throws the {@link ApiException} that makes the reader start a new session. */
    FetchSession resume(int id, int epoch, FetchParams params) {
        CacheSlot slot = slots.get(id);
        if (slot == null || slot.session.replicaId() != params.replicaId() || !slot.session.belongsTo(params)) {
            throw closedSession();
        }
        int needed = slot.session.size() + params.partitionCount();
        synchronized (slot) {
            check(slot, epoch, params);
            // Each request names other partitions, so a part that is up to twice too large is kept.
            if (needed <= slot.reserved && slot.reserved <= 2 * needed && !params.hasOverlongName()) {
                slot.needed = needed;
                return advance(slot, epoch);
            }
        }
        return resumeResized(slot, epoch, params, needed);
    }

    private synchronized FetchSession resumeResized(CacheSlot slot, int epoch, FetchParams params, int needed) {
        synchronized (slot) {
            check(slot, epoch, params);
            reserve(slot, 0);
            if (params.hasOverlongName() || !hasRoomFor(params, needed)) {
                close(slot.session.id());
                throw new ApiException(ErrorCode.FETCH_SESSION_ID_NOT_FOUND, "The sessions hold too many partitions.");
            }
            reserve(slot, needed);
            return advance(slot, epoch);
        }
    }

    private static void check(CacheSlot slot, int epoch, FetchParams params) {
        if (slot.closed) {
            throw closedSession();
        }
        if (epoch != slot.nextEpoch) {
            throw new ApiException(ErrorCode.INVALID_FETCH_SESSION_EPOCH, "A request of the session was lost.");
        }
        if (slot.session.usesTopicIds() != (params.version() >= FetchKey.FIRST_VERSION_WITH_IDS)) {
            throw new ApiException(ErrorCode.FETCH_SESSION_TOPIC_ID_ERROR, "The session mixes topic names and ids.");
        }
    }

    private static ApiException closedSession() {
        return new ApiException(ErrorCode.FETCH_SESSION_ID_NOT_FOUND, "The session has been closed.");
    }

    private FetchSession advance(CacheSlot slot, int epoch) {
        slot.nextEpoch = Math.max(1, epoch + 1);
        slot.usedMillis = environment.clock().monotonicMillis();
        return slot.session;
    }

    synchronized void closeFor(FetchParams params, int id) {
        CacheSlot slot = slots.get(id);
        if (slot != null && slot.session.belongsTo(params)) {
            close(id);
        }
    }

    private void close(int id) {
        CacheSlot slot = slots.remove(id);
        if (slot != null) {
            synchronized (slot) {
                slot.closed = true;
                reserve(slot, 0);
            }
            // The session's lock may be held by a read from disk.
            slot.session.readers(environment.scheduler()).execute(slot.session::close);
        }
    }

    /** A reader that vanished would otherwise be told of every append for ever. */
    synchronized void closeStale() {
        long nowMillis = environment.clock().monotonicMillis();
        if (nowMillis <= nextStaleMillis) {
            return;
        }
        nextStaleMillis = nowMillis + STALE_MILLIS;
        for (CacheSlot slot : List.copyOf(slots.values())) {
            long staleMillis = slot.usedMillis + STALE_MILLIS;
            if (staleMillis < nowMillis) {
                close(slot.session.id());
            } else {
                nextStaleMillis = Math.min(nextStaleMillis, staleMillis);
            }
        }
    }

    synchronized List<FetchSession> sessionsOf(Set<Integer> followers) {
        return slots.values().stream()
                .map(slot -> slot.session)
                .filter(session -> followers.contains(session.replicaId()))
                .toList();
    }

    /** Nobody is refused for what others have only kept in reserve. */
    private boolean hasRoomFor(FetchParams params, int partitions) {
        if (!params.isFromFollower() && consumerPartitions + partitions > MAX_CONSUMER_PARTITIONS) {
            for (CacheSlot slot : slots.values()) {
                synchronized (slot) {
                    reserve(slot, slot.needed);
                }
            }
            return consumerPartitions + partitions <= MAX_CONSUMER_PARTITIONS;
        }
        return true;
    }

    private void reserve(CacheSlot slot, int partitions) {
        if (slot.session.replicaId() < 0) {
            consumerPartitions += partitions - slot.reserved;
        }
        slot.reserved = partitions;
        slot.needed = partitions;
    }
}
