package io.rookery.cli.topic;

import io.rookery.cli.client.ClusterOptions;
import io.rookery.cli.client.Connection;
import io.rookery.cli.console.CommandException;
import io.rookery.cli.console.Table;
import java.util.Set;
import java.util.TreeMap;
import java.util.stream.Stream;
import org.apache.kafka.clients.admin.TopicDescription;
import org.apache.kafka.common.KafkaFuture;
import org.apache.kafka.common.errors.UnknownTopicOrPartitionException;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Spec;

@Command(
        name = "list",
        header = "List the topics, apart from the internal ones.",
        footer = {"%nExample:", "  rookery topic list"})
@SuppressWarnings("NullAway.Init") // picocli sets the fields.
final class ListCommand implements Runnable {
    @Spec
    CommandSpec command;

    @Mixin
    ClusterOptions cluster;

    @Override
    public void run() {
        var table = new Table("NAME", "PARTITIONS", "REPLICAS");
        try (Connection connection = cluster.connect()) {
            Set<String> names = connection.await(connection.admin().listTopics().names(), "list the topics");
            new TreeMap<>(connection.admin().describeTopics(names).topicNameValues())
                    .values().stream()
                            .flatMap(answer -> unlessDeletedMeanwhile(connection, answer))
                            .forEach(topic -> table.add(
                                    topic.name(),
                                    topic.partitions().size(),
                                    topic.partitions().get(0).replicas().size()));
        }
        table.print(command.commandLine().getOut());
    }

    private static Stream<TopicDescription> unlessDeletedMeanwhile(
            Connection connection, KafkaFuture<TopicDescription> answer) {
        try {
            return Stream.of(connection.await(answer, "list the topics"));
        } catch (CommandException e) {
            if (e.getCause() instanceof UnknownTopicOrPartitionException) {
                return Stream.empty();
            }
            throw e;
        }
    }
}
