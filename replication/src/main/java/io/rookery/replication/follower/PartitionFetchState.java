package io.rookery.replication.follower;

import io.rookery.log.Log;
import io.rookery.protocol.FetchKey;
import io.rookery.protocol.LeaderAndEpoch;
import io.rookery.protocol.TopicPartition;
import io.rookery.protocol.Uuid;
import io.rookery.replication.replica.Replica;
import java.util.function.Consumer;

/** A partition that a fetcher copies, for one term. Only its fetcher changes it. */
final class PartitionFetchState {
    static final long UNLIMITED = Long.MAX_VALUE;

    private final Replica replica;
    private final LeaderAndEpoch term;
    private final FetchBackoff backoff;
    private final FollowerAbsence absence;
    private volatile boolean handedOver;
    private volatile boolean lags;
    private boolean heard;
    private long share = UNLIMITED;
    private long storedStartOffset;

    PartitionFetchState(
            Replica replica, LeaderAndEpoch term, boolean inSync, FollowerAbsence absence, long maxBackoffMillis) {
        this.absence = absence;
        this.replica = replica;
        this.term = term;
        this.backoff = new FetchBackoff(maxBackoffMillis);
        this.lags = !inSync;
        this.storedStartOffset = replica.log().startOffset();
    }

    Replica replica() {
        return replica;
    }

    LeaderAndEpoch term() {
        return term;
    }

    /** Changes nothing once the term has ended, or another fetcher has taken over within it. */
    void changeLog(Consumer<Log> change) {
        replica.asFollower(term, log -> {
            if (!handedOver) {
                change.accept(log);
            }
        });
    }

    /** Any thread may call it. An answer that is on its way to this one's fetcher may be outdated when it comes. */
    void handOver() {
        // Under the replica's lock, so that the next fetcher finds no append still under way.
        replica.asFollower(term, log -> handedOver = true);
    }

    FollowerAbsence absence() {
        return absence;
    }

    FetchBackoff backoff() {
        return backoff;
    }

    /**
     * A follower is not told when it joins or leaves the ISR, but no member of that is ever below the high watermark.
     */
    void heardOf(long leaderHighWatermark) {
        lags = replica.log().endOffset() < leaderHighWatermark;
        heard = true;
    }

    boolean hasHeard() {
        return heard;
    }

    boolean lags() {
        return lags;
    }

    /** The bytes that the throttle lets it ask for. */
    long share() {
        return share;
    }

    void setShare(long bytes) {
        share = bytes;
    }

    long storedStartOffset() {
        return storedStartOffset;
    }

    void setStoredStartOffset(long offset) {
        storedStartOffset = offset;
    }

    boolean hasTopicId() {
        return !replica.log().topicId().isZero();
    }

    FetchKey key(boolean byId) {
        TopicPartition id = replica.id();
        return byId
                ? new FetchKey("", replica.log().topicId(), id.partition())
                : new FetchKey(id.topic(), Uuid.ZERO, id.partition());
    }
}
