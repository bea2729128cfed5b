package io.rookery.replication.fetch;

import io.rookery.protocol.ApiException;
import io.rookery.protocol.ErrorCode;
import io.rookery.protocol.FetchKey;
import io.rookery.runtime.Environment;
import io.rookery.runtime.RateLimit;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;

/** The open fetch sessions, up to a limit. A follower's may push out a consumer's, and any may push out a stale one. */
final class FetchSessionCache {
    private static final long STALE_MILLIS = 120_000;

    // A reader may name partitions that do not exist, so the broker's own do not bound this.
    private static final int MAX_CONSUMER_PARTITIONS = 250_000;

    private static final class CacheSlot {
        final FetchSession session;
        int nextEpoch = 1;
        int partitions;
        long usedMillis;

        CacheSlot(FetchSession session, long usedMillis) {
            this.session = session;
            this.usedMillis = usedMillis;
        }
    }

    private final FetchLimits limits;
    private final RateLimit throttle;
    private final Environment environment;
    // In order of last use.
    private final Map<Integer, CacheSlot> slots = new LinkedHashMap<>(16, 0.75f, true);

    private int consumerPartitions;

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
                    .findFirst()
                    .ifPresent(slot -> close(slot.session.id()));
        }
        if (slots.size() >= limits.maxSessions() || !hasRoomFor(params)) {
            return Optional.empty();
        }
        int id;
        do {
            id = environment.random().nextInt(1, Integer.MAX_VALUE);
        } while (slots.containsKey(id));
        var session = new FetchSession(id, params, limits.rackAware(), throttle);
        var slot = new CacheSlot(session, environment.clock().monotonicMillis());
        slots.put(id, slot);
        count(slot, params.partitionCount());
        return Optional.of(session);
    }

    /** Throws the {@link ApiException} that makes the reader start a new session. */
    synchronized FetchSession resume(int id, int epoch, FetchParams params) {
        CacheSlot slot = slots.get(id);
        if (slot == null || slot.session.replicaId() != params.replicaId() || !slot.session.belongsTo(params)) {
            throw new ApiException(ErrorCode.FETCH_SESSION_ID_NOT_FOUND, "The session has been closed.");
        }
        if (epoch != slot.nextEpoch) {
            throw new ApiException(ErrorCode.INVALID_FETCH_SESSION_EPOCH, "A request of the session was lost.");
        }
        if (slot.session.usesTopicIds() != (params.version() >= FetchKey.FIRST_VERSION_WITH_IDS)) {
            throw new ApiException(ErrorCode.FETCH_SESSION_TOPIC_ID_ERROR, "The session mixes topic names and ids.");
        }
        count(slot, slot.session.size());
        if (!hasRoomFor(params)) {
            close(id);
            throw new ApiException(ErrorCode.FETCH_SESSION_ID_NOT_FOUND, "The sessions hold too many partitions.");
        }
        count(slot, slot.partitions + params.partitionCount());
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
            count(slot, 0);
            // The session's lock may be held by a read from disk.
            slot.session.readers(environment.scheduler()).execute(slot.session::close);
        }
    }

    /** A reader that vanished would otherwise be told of every append for ever. */
    synchronized void closeStale() {
        long cutoff = environment.clock().monotonicMillis() - STALE_MILLIS;
        slots.values().stream()
                .takeWhile(slot -> slot.usedMillis < cutoff)
                .map(slot -> slot.session.id())
                .toList()
                .forEach(this::close);
    }

    synchronized List<FetchSession> sessionsOf(Set<Integer> followers) {
        return slots.values().stream()
                .map(slot -> slot.session)
                .filter(session -> followers.contains(session.replicaId()))
                .toList();
    }

    private boolean hasRoomFor(FetchParams params) {
        return !params.hasOverlongName()
                && (params.isFromFollower() || consumerPartitions + params.partitionCount() <= MAX_CONSUMER_PARTITIONS);
    }

    private void count(CacheSlot slot, int partitions) {
        if (slot.session.replicaId() < 0) {
            consumerPartitions += partitions - slot.partitions;
        }
        slot.partitions = partitions;
    }
}
