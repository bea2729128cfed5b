package io.rookery.cli.client;

import static java.util.Objects.requireNonNull;

import io.rookery.cli.console.CommandException;
import java.time.Duration;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.concurrent.CompletionException;
import java.util.stream.Stream;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.admin.ListTopicsOptions;
import org.apache.kafka.clients.admin.TopicDescription;
import org.apache.kafka.common.KafkaException;
import org.apache.kafka.common.KafkaFuture;
import org.apache.kafka.common.Node;
import org.apache.kafka.common.errors.UnknownTopicOrPartitionException;

/** An admin client whose cluster has answered. */
public record AdminConnection(Admin admin, ClusterOptions cluster) implements AutoCloseable {
    /** For a question whose answer a command can do without. */
    public static final int BRIEFLY_MILLIS = 4000;

    static AdminConnection open(Map<String, Object> properties, ClusterOptions cluster) {
        return new AdminConnection(Admin.create(properties), cluster);
    }

    /** Waits for an answer. The action completes the sentence "Cannot ...", should it fail. */
    public <T> T await(KafkaFuture<T> answer, String action) {
        try {
            return answer.toCompletionStage().toCompletableFuture().join();
        } catch (CompletionException e) {
            throw ClientFailures.cannot(action, e);
        }
    }

    /** Like {@link #await}, but one kind of failure only leaves the answer empty. */
    public <T> Optional<T> awaitUnless(
            Class<? extends KafkaException> tolerated, KafkaFuture<T> answer, String action) {
        try {
            return Optional.ofNullable(await(answer, action));
        } catch (CommandException e) {
            if (tolerated.isInstance(e.getCause())) {
                return Optional.empty();
            }
            throw e;
        }
    }

    /** The running brokers, by id. */
    public SortedMap<Integer, Node> brokers() {
        SortedMap<Integer, Node> brokers = new TreeMap<>();
        await(admin.describeCluster().nodes(), "list the brokers").forEach(node -> brokers.put(node.id(), node));
        return brokers;
    }

    /** Whether the metadata names one, which may be out of date. */
    public boolean hasController() {
        Node controller = await(admin.describeCluster().controller(), "find the controller");
        return controller != null && !controller.isEmpty();
    }

    /** A topic's partitions with these numbers, or all of them if there is no number. */
    public List<DescribedPartition> partitions(String topic, Collection<Integer> numbers) {
        Map<String, TopicDescription> found =
                await(admin.describeTopics(List.of(topic)).allTopicNames(), "use topic '" + topic + "'");
        List<DescribedPartition> all =
                DescribedPartition.allOf(requireNonNull(found.get(topic))).toList();
        numbers.forEach(number -> requirePartition(topic, number, all.size()));
        return numbers.isEmpty()
                ? all
                : numbers.stream().distinct().sorted().map(all::get).toList();
    }

    /** The partitions of those of these topics that exist, in order. */
    public List<DescribedPartition> partitionsOf(Collection<String> topics) {
        return describe(topics).flatMap(DescribedPartition::allOf).toList();
    }

    /** Those of internal topics too. */
    public List<DescribedPartition> allPartitions() {
        return partitionsOf(topicNames(true));
    }

    public Set<String> topicNames(boolean internalToo) {
        return await(
                admin.listTopics(new ListTopicsOptions().listInternal(internalToo))
                        .names(),
                "list the topics");
    }

    /** Those of these topics that exist, by name. */
    public Stream<TopicDescription> describe(Collection<String> topics) {
        return new TreeMap<>(admin.describeTopics(Set.copyOf(topics)).topicNameValues())
                .entrySet().stream()
                        .flatMap(topic -> awaitUnless(
                                UnknownTopicOrPartitionException.class,
                                topic.getValue(),
                                "describe topic '" + topic.getKey() + "'")
                                .stream());
    }

    public static void requirePartition(String topic, int number, int count) {
        if (number < 0 || number >= count) {
            throw new CommandException(
                    "Topic '%s' has no partition %d. Its highest is %d.".formatted(topic, number, count - 1));
        }
    }

    @Override
    public void close() {
        admin.close(Duration.ZERO);
    }
}
