package io.rookery.cli.queue;

import io.rookery.protocol.Uuid;
import io.rookery.protocol.message.DescribeSharePartitionsResponse;
import io.rookery.queues.leader.DeadLetters;
import java.nio.charset.StandardCharsets;
import java.util.Optional;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.header.Header;

/**
 * Where a dead letter lies, and which record it stands for.
 *
 * @param sourceTopicId empty if the dead letter does not say
 * @param sourceEpoch the record's leader epoch, or -1
 */
record DeadLetter(
        int partition,
        long offset,
        int leaderEpoch,
        TopicPartition source,
        Optional<String> sourceTopicId,
        long sourceOffset,
        int sourceEpoch) {

    /** The group that gave the record up. A record that has died twice has its latest headers last. */
    static Optional<String> groupOf(ConsumerRecord<?, ?> record) {
        return header(record, DeadLetters.GROUP_HEADER);
    }

    /** Empty if a header is missing or malformed. */
    static Optional<DeadLetter> of(ConsumerRecord<?, ?> record) {
        Optional<TopicPartition> source = header(record, DeadLetters.TOPIC_HEADER)
                .flatMap(topic -> header(record, DeadLetters.PARTITION_HEADER)
                        .filter(text -> text.matches("\\d{1,9}"))
                        .map(index -> new TopicPartition(topic, Integer.parseInt(index))));
        return source.flatMap(partition -> header(record, DeadLetters.OFFSET_HEADER)
                .filter(text -> text.matches("\\d{1,18}"))
                .map(offset -> new DeadLetter(
                        record.partition(),
                        record.offset(),
                        record.leaderEpoch().orElse(-1),
                        partition,
                        header(record, DeadLetters.TOPIC_ID_HEADER),
                        Long.parseLong(offset),
                        header(record, DeadLetters.LEADER_EPOCH_HEADER)
                                .filter(text -> text.matches("\\d{1,9}"))
                                .map(Integer::parseInt)
                                .orElse(-1))));
    }

    /** The epoch comes first, since after a truncation the same offsets hold later dead letters. */
    boolean isAfter(DescribeSharePartitionsResponse.RedriveMark mark) {
        return leaderEpoch == mark.leaderEpoch() ? offset > mark.offset() : leaderEpoch > mark.leaderEpoch();
    }

    /** Whether its topic has been deleted and created again, so that its offset means another record. */
    boolean isOfAnotherTopicThan(Uuid topicId) {
        return sourceTopicId.filter(id -> !id.equals(topicId.toString())).isPresent();
    }

    /** Whether a truncation has given its record's offset to the record of a later dead letter. */
    boolean isReplacedBy(DeadLetter later) {
        return sourceEpoch >= 0 && later.sourceEpoch >= 0 && sourceEpoch != later.sourceEpoch;
    }

    private static Optional<String> header(ConsumerRecord<?, ?> record, String name) {
        return Optional.ofNullable(record.headers().lastHeader(name))
                .map(Header::value)
                .map(value -> new String(value, StandardCharsets.UTF_8));
    }
}
