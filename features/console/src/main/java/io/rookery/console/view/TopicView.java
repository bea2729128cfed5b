package io.rookery.console.view;

import static java.util.concurrent.CompletableFuture.completedFuture;

import io.rookery.console.route.ConsoleRoute;
import io.rookery.console.survey.LogSizes;
import io.rookery.console.visitor.VisitorClient;
import io.rookery.protocol.TopicPartition;
import io.rookery.protocol.acl.AclOperation;
import io.rookery.protocol.message.MetadataResponse;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.concurrent.CompletionStage;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** What the status report does not say of a topic: the visitor's rights on it, and its partitions' sizes. */
public final class TopicView {
    /** The sizes are null if the visitor may not describe the cluster. */
    record Shown(
            String id,
            int partitions,
            List<AclOperation> rights,
            @Nullable Map<Integer, Long> sizes) {}

    private TopicView() {}

    public static ConsoleRoute route() {
        return ConsoleRoute.view("topic", visit -> {
            String name = visit.text("topic");
            return visit.client().describe(List.of(name)).thenCompose(answer -> show(visit.client(), name, answer));
        });
    }

    private static CompletionStage<Shown> show(VisitorClient client, String name, MetadataResponse answer) {
        MetadataResponse.Topic topic = VisitorClient.onlyTopic(answer);
        List<AclOperation> rights = Stream.of(AclOperation.values())
                .filter(operation -> operation != AclOperation.ALL
                        && VisitorClient.allows(topic.topicAuthorizedOperations(), operation))
                .toList();
        List<TopicPartition> partitions = topic.partitions().stream()
                .map(partition -> new TopicPartition(name, partition.partitionIndex()))
                .toList();
        if (!VisitorClient.allows(answer.clusterAuthorizedOperations(), AclOperation.DESCRIBE)) {
            return completedFuture(new Shown(topic.topicId().toString(), partitions.size(), rights, null));
        }
        return LogSizes.of(partitions, client.impatient()).thenApply(logs -> {
            Map<Integer, Long> sizes = new TreeMap<>();
            logs.byPartition().forEach((id, bytes) -> sizes.put(id.partition(), bytes));
            return new Shown(topic.topicId().toString(), partitions.size(), rights, sizes);
        });
    }
}
