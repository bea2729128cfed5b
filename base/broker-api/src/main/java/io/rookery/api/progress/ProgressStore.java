package io.rookery.api.progress;

import io.rookery.protocol.Bytes;
import java.util.Map;
import java.util.NavigableMap;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionStage;

/**
 * The replicated state that a partition's leader keeps for a feature. Each key has a sorted map of entries, from a
 * number to bytes that only the feature understands. A key without entries cannot be told from one that was never used.
 *
 * <p><b>Where.</b> Every method works on any broker. The first call of any kind creates the store's topic, so make none
 * while the feature is unused. If that is needed while the feature switch is off, the call fails with
 * UNSUPPORTED_VERSION.
 *
 * <p><b>What is returned</b> is replicated, and includes every write and change that had succeeded before the call. So
 * reads too cost a round of replication, and wait while the store's partition is below its minimum ISR.
 *
 * <p><b>Threads.</b> Any thread may call, and no call waits. A stage completes on any thread: often on an event loop,
 * and sometimes inside a call to the store, even one for another key. So hold no lock while calling, and let callbacks
 * be brief or hand their work to the feature's own executor.
 *
 * <p><b>Failures</b> are {@link io.rookery.protocol.ApiException}s. Failovers are not among them, as the store tries
 * again by itself. Besides those of {@link ProgressLease#write}, there are:
 *
 * <ul>
 *   <li>UNKNOWN_TOPIC_ID: the key's topic is known to be deleted, so the key cannot be opened or given entries.
 *   <li>REQUEST_TIMED_OUT: a call other than {@link #open} got no answer in 20 seconds.
 * </ul>
 *
 * <p><b>Changes without a lease</b> are atomic for each key. One that succeeds has been made once, and is never made
 * again. Only if two such changes of one key overlap in time may one be made both before and after the other. One that
 * fails may have been made, or may still be made, but not after a later one for the same key has succeeded.
 */
public interface ProgressStore {
    /** The most that one key holds. An entry counts as its bytes plus {@link #ENTRY_OVERHEAD_BYTES}. */
    int MAX_KEY_BYTES = 4 << 20;

    int ENTRY_OVERHEAD_BYTES = 64;

    /**
     * Takes the key over. Once the future has completed, no earlier lease can change the key, and any write of theirs
     * that succeeds is among the entries.
     *
     * <p>It fails with FENCED_LEADER_EPOCH if the key has been opened in a later epoch: this broker is deposed, and must
     * not try again in this one. In the same epoch the latest open wins, and an unfinished one fails with
     * FENCED_STATE_EPOCH. A key that exists is opened however full the store is.
     *
     * <p>There is no time limit. Cancel the future to give up; if that comes too late, close the lease.
     *
     * @param leaderEpoch in which this broker leads the key's partition. The lease stays good if that epoch rises
     */
    CompletableFuture<OpenedProgress> open(ProgressKey key, int leaderEpoch);

    /** Leaves the key's lease in force. */
    CompletionStage<NavigableMap<Long, Bytes>> read(ProgressKey key);

    /** The owner's keys that have entries. Each is read at a moment of its own. */
    CompletionStage<Map<ProgressKey, NavigableMap<Long, Bytes>>> readAll(ProgressOwner owner);

    /**
     * As {@link #replace} if the key has no entries. Otherwise the entries and the lease stay as they are.
     *
     * @return the entries that the key has afterwards
     */
    CompletionStage<NavigableMap<Long, Bytes>> putIfEmpty(ProgressKey key, Map<Long, Bytes> entries);

    /**
     * Makes these the key's only entries, and ends its lease. The holder's {@link ProgressLease#lost} completes before
     * this stage does, unless its broker cannot be told within a second; it can write nothing in either case.
     */
    CompletionStage<Void> replace(ProgressKey key, Map<Long, Bytes> entries);

    /** As {@link #replace} with no entries. A holder that opens the key again finds it empty. */
    default CompletionStage<Void> delete(ProgressKey key) {
        return replace(key, Map.of());
    }

    /**
     * Deletes each key that the owner had at the call. After a failure or a crash, some may be left, each of them whole.
     * So remove what refers to the owner only after this has succeeded, and then it can be repeated.
     */
    CompletionStage<Void> deleteAll(ProgressOwner owner);
}
