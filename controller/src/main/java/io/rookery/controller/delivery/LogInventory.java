package io.rookery.controller.delivery;

import io.rookery.protocol.ErrorCode;
import io.rookery.protocol.Grouping;
import io.rookery.protocol.TopicPartition;
import io.rookery.protocol.Uuid;
import io.rookery.protocol.message.DescribeLogDirsRequest;
import io.rookery.protocol.message.DescribeLogDirsResponse;
import io.rookery.runtime.Stages;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.TreeMap;
import java.util.concurrent.CompletionStage;

/** What brokers have said of the logs on their disks. Unlike a replica, a log can be asked about before it has a role. */
public final class LogInventory {
    private static final int VERSION = 4;

    /**
     * One broker's log of a partition.
     *
     * @param topicId {@link Uuid#ZERO} if the log has none, or its broker does not say
     * @param leaderEpoch the highest that the broker knows of
     * @param predatesIds whether it is known to have records and no topic id
     * @param hidesId whether it has records on a broker that does not tell topic ids: Kafka, or an earlier release
     * @param setAsideMillis {@link #NOT_SET_ASIDE} for a log that is in its place
     */
    public record Entry(Uuid topicId, int leaderEpoch, boolean predatesIds, boolean hidesId, long setAsideMillis) {
        public static final long NOT_SET_ASIDE = Long.MAX_VALUE;
    }

    private final Set<Integer> answered = new HashSet<>();
    private final Set<Integer> answeredWholly = new HashSet<>();
    private final Map<TopicPartition, List<Entry>> entries = new HashMap<>();

    private LogInventory() {}

    /** Asks the brokers that these partitions are assigned to, and completes when each has answered or cannot. */
    public static CompletionStage<LogInventory> take(
            Map<TopicPartition, List<Integer>> replicas, ControllerChannelManager channelManager) {
        Map<Integer, List<TopicPartition>> questions = new TreeMap<>();
        replicas.forEach((partition, brokers) -> brokers.forEach(broker ->
                questions.computeIfAbsent(broker, any -> new ArrayList<>()).add(partition)));
        var inventory = new LogInventory();
        return Stages.all(questions.entrySet().stream()
                        .map(question -> channelManager
                                .tryAsk(question.getKey(), request(question.getValue()), VERSION)
                                .thenAccept(
                                        reply -> reply.ifPresent(answer -> inventory.add(question.getKey(), answer))))
                        .toList())
                .thenApply(done -> inventory);
    }

    public boolean hasAnswered(int broker) {
        return answered.contains(broker);
    }

    /** False also if the broker has a directory that it cannot read. */
    public boolean hasAnsweredWholly(int broker) {
        return answeredWholly.contains(broker);
    }

    public List<Entry> of(TopicPartition partition) {
        return entries.getOrDefault(partition, List.of());
    }

    private static DescribeLogDirsRequest request(List<TopicPartition> partitions) {
        return new DescribeLogDirsRequest(
                Grouping.byTopic(
                        partitions,
                        TopicPartition::topic,
                        (topic, ofTopic) -> new DescribeLogDirsRequest.Topic(
                                topic,
                                ofTopic.stream().map(TopicPartition::partition).toList())),
                true);
    }

    private void add(int broker, DescribeLogDirsResponse answer) {
        answered.add(broker);
        if (answer.errorCode() == ErrorCode.NONE
                && answer.results().stream().allMatch(directory -> directory.errorCode() == ErrorCode.NONE)) {
            answeredWholly.add(broker);
        }
        for (var directory : answer.results()) {
            for (var topic : directory.topics()) {
                for (var log : topic.partitions()) {
                    boolean predatesIds =
                            answer.strayLogs() != null && log.logTopicId().isZero() && log.partitionSize() > 0;
                    boolean hidesId = answer.strayLogs() == null && log.partitionSize() > 0;
                    add(
                            topic.name(),
                            log.partitionIndex(),
                            new Entry(log.logTopicId(), log.highestEpoch(), predatesIds, hidesId, Entry.NOT_SET_ASIDE));
                }
            }
        }
        for (var stray : Objects.requireNonNullElse(answer.strayLogs(), List.<DescribeLogDirsResponse.StrayLog>of())) {
            add(
                    stray.ownerTopic(),
                    stray.partition(),
                    new Entry(stray.ownerTopicId(), stray.lastEpoch(), false, false, stray.setAsideMs()));
        }
    }

    private void add(String topic, int partition, Entry entry) {
        entries.computeIfAbsent(new TopicPartition(topic, partition), any -> new ArrayList<>())
                .add(entry);
    }
}
