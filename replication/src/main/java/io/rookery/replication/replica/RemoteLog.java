package io.rookery.replication.replica;

import static java.util.concurrent.CompletableFuture.completedFuture;
import static java.util.concurrent.CompletableFuture.failedFuture;

import io.netty.buffer.ByteBuf;
import io.netty.buffer.Unpooled;
import io.rookery.log.EpochEnd;
import io.rookery.log.LogPrefix;
import io.rookery.log.TimestampedOffset;
import io.rookery.protocol.ApiException;
import io.rookery.protocol.ErrorCode;
import java.util.Optional;
import java.util.concurrent.CompletionStage;

/**
 * What lies between a log's start and its first local segment. Any thread may call, and no call waits or throws. A
 * failure is an {@link ApiException}, and KAFKA_STORAGE_ERROR says that it is worth trying again.
 *
 * <p>The default methods are those of a broker that has no remote storage.
 */
public interface RemoteLog {
    RemoteLog NONE = new RemoteLog() {};

    /** Gives a read its buffers, which the read neither releases nor touches once it has ended. Any thread may ask. */
    interface Memory {
        Memory HEAP = bytes -> Unpooled.wrappedBuffer(new byte[bytes]);

        /** It has so many readable bytes, to be overwritten. */
        ByteBuf allocate(int bytes);
    }

    /** From the batch that holds the offset, about so many bytes. Every transaction among them has ended. */
    default CompletionStage<RemoteBatches> read(long offset, int maxBytes, Memory memory) {
        return unreachable();
    }

    /** If so, a consumer's fetch begins no read. */
    default boolean isOverQuota() {
        return false;
    }

    /** How long a fetch that has other records waits for a read. */
    default long fetchWaitMillis() {
        return 0;
    }

    /** The first record below the offset that has this timestamp or a later one. */
    default CompletionStage<Optional<TimestampedOffset>> firstAtOrAfter(long timestamp, long belowOffset) {
        return unreachable();
    }

    /** The first record below the offset that has the largest timestamp, unless that is less than this one. */
    default CompletionStage<Optional<TimestampedOffset>> largestTimestamp(long atLeast, long belowOffset) {
        return unreachable();
    }

    /** For the nearest offset from this one on at which a log can begin. */
    default CompletionStage<LogPrefix> prefixFrom(long offset) {
        return unreachable();
    }

    /** Empty unless the topic is tiered; {@link EpochEnd#UNKNOWN} while nothing is uploaded. */
    default CompletionStage<Optional<EpochEnd>> uploadedEnd() {
        return completedFuture(Optional.empty());
    }

    /** A client has said to delete the records below the offset. The stage completes once that cannot be forgotten. */
    default CompletionStage<Void> trim(long offset) {
        return completedFuture(null);
    }

    private static <T> CompletionStage<T> unreachable() {
        return failedFuture(new ApiException(
                ErrorCode.KAFKA_STORAGE_ERROR,
                "The records are in remote storage, and this broker has none. Set rookery.remote.url."));
    }
}
