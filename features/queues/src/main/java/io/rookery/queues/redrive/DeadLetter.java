package io.rookery.queues.redrive;

import io.rookery.protocol.TopicPartition;
import io.rookery.protocol.Uuid;
import io.rookery.protocol.message.DescribeSharePartitionsResponse;
import io.rookery.queues.leader.DeadLetters;
import java.util.Optional;

/**
 * Where a dead letter lies, and which record it stands for.
 *
 * @param sourceTopicId empty if the dead letter does not say
 * @param sourceEpoch the record's leader epoch, or -1
 */
public record DeadLetter(
        int partition,
        long offset,
        int leaderEpoch,
        TopicPartition source,
        String sourceTopicId,
        long sourceOffset,
        int sourceEpoch) {
    /** A record's headers. One that has died twice has its latest last. */
    public interface Headers {
        Optional<String> last(String name);

        /** Whether this group gave the record up. */
        default boolean isOf(String group) {
            return last(DeadLetters.GROUP_HEADER).equals(Optional.of(group));
        }
    }

    /** Empty if a header is missing or malformed. */
    public static Optional<DeadLetter> of(int partition, long offset, int leaderEpoch, Headers headers) {
        Optional<TopicPartition> source = headers.last(DeadLetters.TOPIC_HEADER)
                .flatMap(topic -> headers.last(DeadLetters.PARTITION_HEADER)
                        .filter(text -> text.matches("\\d{1,9}"))
                        .map(index -> new TopicPartition(topic, Integer.parseInt(index))));
        return source.flatMap(id -> headers.last(DeadLetters.OFFSET_HEADER)
                .filter(text -> text.matches("\\d{1,18}"))
                .map(text -> new DeadLetter(
                        partition,
                        offset,
                        leaderEpoch,
                        id,
                        headers.last(DeadLetters.TOPIC_ID_HEADER).orElse(""),
                        Long.parseLong(text),
                        headers.last(DeadLetters.LEADER_EPOCH_HEADER)
                                .filter(epoch -> epoch.matches("\\d{1,9}"))
                                .map(Integer::parseInt)
                                .orElse(-1))));
    }

    /** The epoch comes first, since after a truncation the same offsets hold later dead letters. */
    boolean isAfter(DescribeSharePartitionsResponse.RedriveMark mark) {
        return leaderEpoch == mark.leaderEpoch() ? offset > mark.offset() : leaderEpoch > mark.leaderEpoch();
    }

    /** Whether a truncation has given its record's offset to the record of a later dead letter. */
    boolean isReplacedBy(DeadLetter later) {
        return sourceEpoch >= 0 && later.sourceEpoch >= 0 && sourceEpoch != later.sourceEpoch;
    }

    /** Whether its topic has been deleted and created again, so that its offset means another record. */
    boolean isOfAnotherTopicThan(Uuid topicId) {
        return !sourceTopicId.isEmpty() && !sourceTopicId.equals(topicId.toString());
    }
}
