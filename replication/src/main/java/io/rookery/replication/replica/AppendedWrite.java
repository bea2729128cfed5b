package io.rookery.replication.replica;

import io.rookery.protocol.ErrorCode;
import java.util.concurrent.CompletableFuture;

/**
 * A batch that is in the leader's log.
 *
 * @param appendTimeMillis the time that it was stamped with, or -1 if it keeps the producer's
 * @param outcome completes, never exceptionally, once the write is as safe as was asked or can no longer become so
 * @param stepDowns how often the replica had stopped leading before
 */
public record AppendedWrite(
        long baseOffset,
        long endOffset,
        int stepDowns,
        long appendTimeMillis,
        long logStartOffset,
        CompletableFuture<ErrorCode> outcome) {}
