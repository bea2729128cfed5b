package io.rookery.console.view;

import static java.util.concurrent.CompletableFuture.completedFuture;

import io.rookery.console.route.ConsoleRoute;
import io.rookery.console.survey.LogSizes;
import io.rookery.console.visitor.VisitorClient;
import io.rookery.protocol.TopicPartition;
import io.rookery.protocol.acl.AclOperation;
import io.rookery.protocol.message.DescribeTieringRequest;
import io.rookery.protocol.message.DescribeTieringResponse.TieredPartition;
import io.rookery.protocol.message.MetadataResponse;
import io.rookery.runtime.Stages;
import io.rookery.settings.TieredStorageSettings;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.concurrent.CompletionStage;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** What the status report does not say of a topic: the visitor's rights on it, and its partitions' sizes. */
public final class TopicView {
    /** The sizes are null if the visitor may not describe the cluster, and the remote ones unless the topic is tiered. */
    record Shown(
            String id,
            int partitions,
            List<AclOperation> rights,
            @Nullable Map<Integer, Long> sizes,
            @Nullable Map<Integer, Long> remoteSizes) {}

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
            return completedFuture(new Shown(topic.topicId().toString(), partitions.size(), rights, null, null));
        }
        return LogSizes.of(partitions, client.impatient())
                .thenCombine(remoteSizes(client, name, topic), (logs, remote) -> {
                    Map<Integer, Long> sizes = new TreeMap<>();
                    logs.byPartition().forEach((id, bytes) -> sizes.put(id.partition(), bytes));
                    return new Shown(
                            topic.topicId().toString(),
                            partitions.size(),
                            rights,
                            sizes,
                            remote.isEmpty() ? null : remote);
                });
    }

    private static CompletionStage<Map<Integer, Long>> remoteSizes(
            VisitorClient client, String name, MetadataResponse.Topic topic) {
        if (!client.context().settings().get(TieredStorageSettings.SYSTEM_ENABLED)) {
            return completedFuture(Map.of());
        }
        return Stages.all(topic.partitions().stream()
                        .map(MetadataResponse.Partition::leaderId)
                        .filter(leader -> leader >= 0)
                        .distinct()
                        .map(leader -> client.impatient().ask(leader, new DescribeTieringRequest(name), 0))
                        .toList())
                .thenApply(answers -> answers.stream()
                        .flatMap(Optional::stream)
                        .flatMap(answer -> answer.replicas().stream())
                        .filter(replica -> replica.isLeader() && replica.remoteBytes() >= 0)
                        .collect(
                                Collectors.toMap(TieredPartition::partition, TieredPartition::remoteBytes, Math::max)));
    }
}
