package io.rookery.log;

import io.netty.buffer.ByteBuf;
import io.rookery.log.producer.ProducerRequirements;
import io.rookery.log.producer.ProducerSummary;
import io.rookery.protocol.ApiException;
import io.rookery.protocol.TopicPartition;
import io.rookery.protocol.Uuid;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.CompletionStage;

/**
 * One partition's records. Every method is thread-safe; those marked slow may wait for the disk, and are never called
 * on an event loop.
 *
 * <p>An I/O failure takes the log's directory offline. From then on, whatever reads or changes records throws an
 * {@link ApiException} of KAFKA_STORAGE_ERROR; on a deleted or closed log, one of NOT_LEADER_OR_FOLLOWER.
 */
public interface Log {
    TopicPartition partition();

    /** {@link Uuid#ZERO} if the log has none. */
    Uuid topicId();

    void configure(LogConfig config);

    /** Of all the records, also those that have been offloaded. */
    long startOffset();

    /** From here on, the records are in local segments. It exceeds the start offset only if some have been offloaded. */
    long localStartOffset();

    long endOffset();

    long highWatermark();

    /**
     * Below it, every transaction has ended with a marker that is below the high watermark. Read it before the high
     * watermark, which it then does not exceed.
     */
    long lastStableOffset();

    /**
     * From here to the end, every offset was appended with a record outside any transaction, so those records can be
     * counted without being read, even once they are deleted. It is known only of what was appended since the load.
     */
    long plainOffset();

    /** Clamps the offset to the log's start and end. */
    void setHighWatermark(long offset);

    /** Hides the records below the offset, or below the high watermark if that is lower. */
    void raiseStartOffset(long offset);

    /** Makes the present start offset durable, in the background. Calls for many logs share their writes. */
    CompletionStage<Void> storeStartOffset();

    /**
     * Lets retention and compaction have the records below the offset, as far as this holder is concerned. It replaces
     * the holder's earlier release, also with a lower one, and is clamped to the high watermark. A name that is not
     * among {@link LogConfig#holders} is ignored. No release is stored, and a truncation lowers them all.
     *
     * @return whether anything changed
     */
    boolean release(String holder, long offset);

    /** By holder. One that has released nothing since the log was loaded, or since it became a holder, is missing. */
    Map<String, Long> releases();

    /** Retention and compaction spare the records from here on; {@link Long#MAX_VALUE} without a holder. */
    long heldOffset();

    /** Whether its directory is running out of room. It may still take records, but others should take over. */
    boolean isOnFullDisk();

    /** False if appending these batches would roll a segment or open a file. */
    boolean isReadyFor(ByteBuf batches);

    /** Slow. Rolls and opens what these batches need. An append also works without it. */
    void prepareFor(ByteBuf batches);

    /** Checks the batch's producer epoch and sequence, gives it its offset in place, and writes it. */
    Appended appendAsLeader(ByteBuf validBatch, int leaderEpoch, ProducerRequirements requirements);

    /** Ignores a cut last batch. A bad checksum or offset is CORRUPT_MESSAGE, and appends nothing. */
    void appendAsFollower(ByteBuf batches);

    /** Whether a transactional batch would be the first of its transaction here, if its epoch is not fenced. */
    boolean wouldOpenTransaction(long producerId, short producerEpoch);

    List<ProducerSummary> producers();

    /** Whether {@code flush.messages} calls for a flush before the last append is acknowledged. */
    boolean isFlushDue();

    /** Below it, the records survive a power failure. */
    long flushedOffset();

    /** Slow. Makes all that was appended before the call durable. */
    void flush();

    /** Whether a read from this offset is served from memory and the recently written tail. */
    boolean isRecent(long offset);

    /**
     * Whole batches of one segment, from the one that holds the offset, that end below the limit. Unless the offset is
     * recent this is slow, checks them, and brings them into the page cache. They then end before any damage, and a
     * damaged offset is CORRUPT_MESSAGE until it is repaired. An offset outside the log is OFFSET_OUT_OF_RANGE, and an
     * offloaded one is OFFSET_MOVED_TO_TIERED_STORAGE.
     */
    LogRead read(long offset, long limitOffset, int maxBytes, boolean atLeastOneBatch);

    /** As {@link #read}, up to the last stable offset and with the aborted transactions. */
    LogRead readCommitted(long offset, int maxBytes, boolean atLeastOneBatch);

    /** Slow. The first local record that has this timestamp or a later one. */
    Optional<TimestampedOffset> firstAtOrAfter(long timestamp);

    /** Slow. The first local record that has the largest timestamp. */
    Optional<TimestampedOffset> largestTimestamp();

    /** The wall time that was last noted. For a compacted log it outlives a restart, and may then be somewhat older. */
    long lastFetchMillis();

    /** Notes that the log has, just now, missed nothing that its leader may compact away. */
    void noteFetch();

    /** Slow. The answer to version 0 of ListOffsets, latest first; -1 asks for the latest and -2 for the earliest. */
    List<Long> segmentOffsetsBefore(long timestamp, int limit);

    /** Notes that this epoch's records start at the end offset. It reaches the disk only with its first record. */
    void beginEpoch(int leaderEpoch);

    /** -1 if there is none. */
    int latestEpoch();

    /** -1 if there is none. */
    int epochAt(long offset);

    /** The largest epoch up to this one, and where it ends. The latest epoch ends at the end offset. */
    EpochEnd endOfEpoch(int epoch);

    /**
     * Slow. Announces a {@link #truncateTo}, and changes no record. A cut may have to rewrite the directory's
     * checkpoints, which name every log; those that were announced together share one such write.
     */
    void expectCut(long offset);

    /** Slow. The same, for a {@link #restartAt} beyond the end. */
    void expectRestart();

    /** Slow. Drops the batches that reach the offset, so the log may end below it: at its start, if that one is offloaded. */
    void truncateTo(long offset);

    /** Slow. As {@link #truncateTo}, but the batches that go become a stray log. */
    void setAsideFrom(long offset);

    /** Slow. Drops everything; the next record has this offset. */
    void restartAt(long offset);

    /** Slow. For an offset between two local batches. It is CORRUPT_MESSAGE while damage could make it wrong. */
    LogPrefix prefixAt(long offset);

    /**
     * Slow. Drops every local record, and goes on after the prefix as if it had offloaded that. The start offset rises to
     * this one if it is lower.
     */
    void restartAfter(LogPrefix prefix, long startOffset);
}
