package io.rookery.api.write;

import io.netty.buffer.ByteBuf;
import io.rookery.protocol.Uuid;
import java.util.concurrent.CompletionStage;

/**
 * Lets a feature write to a partition of any topic, whichever broker leads it. No ACL or quota applies, so the feature
 * must check its user's rights itself.
 *
 * <p>Any thread may call, and no call waits. A stage completes on any thread, perhaps inside a call to the writer. So
 * hold no lock while calling, and let callbacks be brief.
 *
 * <p>Each call is one attempt, and ends within about 30 seconds, or as soon as the metadata names another leader. A
 * failure is an {@link io.rookery.protocol.ApiException}, and may come at once, so pause before the next attempt.
 * UNKNOWN_TOPIC_ID and UNKNOWN_TOPIC_OR_PARTITION say that a broker has not heard of the partition, which is no proof
 * of a deletion.
 */
public interface TopicWriter {
    /**
     * Appends one batch of format 2 as a producer with acks=all would, and counts it as a user's topic's traffic. The batch
     * is copied before this returns, so the caller keeps its buffer and may send it again. The copies of calls that are
     * under way are not bounded here. Transactional batches and the coordinators' topics are refused.
     *
     * <p>After a failure whose code {@linkplain io.rookery.protocol.ErrorCode#isRetriable is retriable}, or is
     * UNKNOWN_SERVER_ERROR, the batch may be in the log or may still get there. Any other code, such as
     * MESSAGE_TOO_LARGE, says that this attempt stored nothing. A batch with a producer id is stored once however often
     * it is sent, while it is among that producer's last five in the partition and the producer has not expired. The
     * repeat then succeeds with the first one's offset.
     *
     * <p>A partition's batches are appended in the order of the calls, and a partition that is stuck holds up no other.
     * But a batch that fails does not stop those behind it, and a partition takes any sequence number from a producer
     * that it does not know. So where order must outlast failures, wait for each batch before sending the next.
     *
     * @return the offset of the batch's first record, once the batch is replicated
     */
    CompletionStage<Long> append(Uuid topicId, int partition, ByteBuf batch);

    /**
     * Asks the leader, as ListOffsets would: one that does not yet know that it is deposed may give lower offsets. A new
     * leader fails with OFFSET_NOT_AVAILABLE until it knows how much is committed.
     */
    CompletionStage<PartitionOffsets> offsets(Uuid topicId, int partition);
}
