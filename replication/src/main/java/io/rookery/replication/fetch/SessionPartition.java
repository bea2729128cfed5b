package io.rookery.replication.fetch;

import io.rookery.protocol.ErrorCode;
import io.rookery.protocol.FetchKey;
import io.rookery.protocol.message.FetchRequest;
import io.rookery.protocol.message.FetchResponse;
import io.rookery.replication.replica.Replica;
import io.rookery.replication.replica.ReplicaWatcher;
import io.rookery.replication.replica.ReplicaWatcher.Change;
import java.util.List;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** One partition of a fetch session. It watches its replica, so that the session need not poll. */
final class SessionPartition implements ReplicaWatcher {
    private final FetchKey key;
    private final FetchSession session;
    private final AtomicBoolean flagged = new AtomicBoolean();
    // The rest is protected by the session's lock.
    private FetchRequest.Partition wanted;
    private @Nullable Replica replica;
    private long sentHighWatermark = -1;
    private long sentStableOffset = -1;
    private long sentStartOffset = -1;
    private List<FetchResponse.Hold> sentHolds = List.of();
    private boolean seenInSync;
    private boolean newStartOffset = true;
    private boolean forgotten;

    SessionPartition(FetchKey key, FetchRequest.Partition wanted, FetchSession session) {
        this.key = key;
        this.wanted = wanted;
        this.session = session;
    }

    FetchKey key() {
        return key;
    }

    FetchRequest.Partition wanted() {
        return wanted;
    }

    FetchByteBudget byteBudget() {
        return session.byteBudget();
    }

    void want(FetchRequest.Partition position) {
        newStartOffset |= position.logStartOffset() != wanted.logStartOffset()
                || position.currentLeaderEpoch() != wanted.currentLeaderEpoch();
        if (position.currentLeaderEpoch() != wanted.currentLeaderEpoch()) {
            // A follower drops an answer that reaches it after the term in which it asked.
            sentHighWatermark = -1;
        }
        wanted = position;
    }

    /** True once for each start offset that the reader, a follower, reports in a term. */
    boolean takeNewStartOffset() {
        boolean isNew = newStartOffset;
        newStartOffset = false;
        return isNew;
    }

    /** Whether the answer is the first to tell the reader, a follower, to delete records. */
    boolean raisesStartOffset(FetchResponse.Partition answer) {
        return answer.logStartOffset() != sentStartOffset && answer.logStartOffset() > wanted.logStartOffset();
    }

    @Override
    public void changed(Change change) {
        if (!session.caresAbout(change)) {
            return;
        }
        if (!flagged.getAndSet(true)) {
            session.flag(this);
        }
        session.wakeFor(change);
    }

    /** Called before the replica is read, so that a later change flags it again. Returns false once forgotten. */
    boolean unflag() {
        flagged.set(false);
        seenInSync = false;
        return !forgotten;
    }

    /** The replica, looked up again if the watched one has gone. */
    Replica replica(Function<FetchKey, Replica> lookUp) {
        if (replica == null || replica.isRemoved()) {
            unwatch();
            replica = lookUp.apply(key);
            replica.watch(this);
        }
        return replica;
    }

    /** Tells what an answer that is being sent does for the reader. */
    void report(PartitionRead read, FetchListener listener) {
        if (replica == null) {
            return;
        }
        long offset = wanted.fetchOffset();
        if (read.nextOffset() > offset) {
            listener.fetched(replica.log().topicId(), key.partition(), offset, read.nextOffset());
        } else if (read.answer().errorCode() == ErrorCode.OFFSET_OUT_OF_RANGE
                && offset >= 0
                && offset < replica.log().startOffset()) {
            listener.refused(
                    replica.log().topicId(),
                    key.partition(),
                    offset,
                    replica.log().startOffset());
        }
    }

    /** The same for an answer to a follower. */
    void reportCopy(PartitionRead read) {
        if (replica != null && read.bytes() > 0) {
            replica.onSentToFollower(session.replicaId(), read.nextOffset());
        }
    }

    /** Whether the reader, a follower, was found in the ISR or proposed for it since the replica last changed. */
    boolean wasSeenInSync() {
        return seenInSync;
    }

    void seenInSync(boolean inSync) {
        seenInSync = inSync;
    }

    /** Whether an incremental response must carry this answer. */
    boolean isNews(FetchResponse.Partition answer) {
        return PartitionRead.bytesOf(answer) > 0
                || PartitionRead.isRedirection(answer)
                || answer.highWatermark() != sentHighWatermark
                || answer.lastStableOffset() != sentStableOffset
                || answer.logStartOffset() != sentStartOffset
                || !answer.releasedHolds().equals(sentHolds);
    }

    void sent(FetchResponse.Partition answer) {
        // A follower that must cut its log takes nothing else from the answer.
        sentHighWatermark = PartitionRead.isRedirection(answer) ? -1 : answer.highWatermark();
        sentStableOffset = answer.lastStableOffset();
        sentStartOffset = answer.logStartOffset();
        sentHolds = answer.releasedHolds();
    }

    void forget() {
        forgotten = true;
        byteBudget().drop(this);
        unwatch();
    }

    private void unwatch() {
        if (replica != null) {
            replica.unwatch(this);
            replica = null;
        }
    }
}
