package io.rookery.api.progress;

import io.rookery.protocol.ApiError;
import io.rookery.protocol.Bytes;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletionStage;

/**
 * The sole right to write one key. It does not expire, and costs no work while it is idle. The rules of {@link
 * ProgressStore} for threads apply.
 *
 * <p>There is one way to handle every failure: <b>a write that fails has ended the lease.</b> All later writes fail
 * too. Drop what was built on the entries, and open the key again. That open returns every write that succeeded, and
 * then perhaps some that failed: each whole, and none without those before it. What it lacks never appears.
 */
public interface ProgressLease extends AutoCloseable {
    /**
     * Deletes entries and then puts entries, in one atomic step after all earlier writes. An id that is not there may be
     * deleted. The arguments are copied.
     *
     * <p>The stage completes once the write is replicated, and stages complete in the order of their writes. There is no
     * need to wait for one before the next: those that arrive while one is under way are merged, and succeed or fail
     * together. A write has no time limit. It is tried again for as long as the store is unavailable, and later ones
     * wait in memory, so the caller must bound how many it has under way.
     *
     * <p>It fails with an {@link io.rookery.protocol.ApiException}:
     *
     * <ul>
     *   <li>FENCED_STATE_EPOCH: the key was opened again, replaced or deleted, or the lease was closed.
     *   <li>POLICY_VIOLATION: the key would grow, and the store's memory is full. Pause before trying that again.
     *   <li>MESSAGE_TOO_LARGE: the key would exceed {@link ProgressStore#MAX_KEY_BYTES}, or the write deletes more ids
     *       than a key can hold.
     *   <li>BROKER_NOT_AVAILABLE: this broker is stopping.
     * </ul>
     */
    CompletionStage<Void> write(Map<Long, Bytes> puts, Collection<Long> deletes);

    /** A write that changes nothing. It succeeds only if the lease was still in force at some moment after this call. */
    default CompletionStage<Void> confirm() {
        return write(Map.of(), List.of());
    }

    /**
     * Completes with the reason when the lease is found to have ended, just before its writes fail. It never completes
     * after {@link #close}. An idle lease learns at once of another open on this broker, and as a rule of a replacement
     * or a deletion. It learns of an open on another broker, or of its topic's deletion, only with its next write.
     */
    CompletionStage<ApiError> lost();

    /** Fails the writes that are under way, and leaves the key as it is. To keep them, wait for the last one first. */
    @Override
    void close();
}
