package io.rookery.healing.leader;

import static io.rookery.protocol.acl.AclOperation.CLUSTER_ACTION;

import io.rookery.api.BrokerContext;
import io.rookery.api.BrokerModule;
import io.rookery.api.metadata.ClusterSnapshot;
import io.rookery.api.route.Route;
import io.rookery.protocol.ErrorCode;
import io.rookery.protocol.Grouping;
import io.rookery.protocol.TopicPartition;
import io.rookery.protocol.message.Api;
import io.rookery.protocol.message.ListBusyPartitionsRequest;
import io.rookery.protocol.message.ListBusyPartitionsResponse;
import io.rookery.replication.replica.Replicas;
import java.util.Comparator;
import java.util.List;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;

/** Tells a controller in a large failover which partitions are being written, so that it can serve those first. */
public record BusyPartitionsModule(BrokerContext context, Replicas replicas) implements BrokerModule {
    private static final long BUSY_MILLIS = 30_000;

    private record LastWrite(TopicPartition id, long millis) {}

    @Override
    public List<Route> routes() {
        // The controller's commands queue behind this question, so it must not wait for the workers that clients share.
        Executor lane = context.scheduler().lane("busy-partitions");
        return List.of(Route.of(Api.LIST_BUSY_PARTITIONS, ListBusyPartitionsRequest.class)
                .needsOnCluster(
                        CLUSTER_ACTION, (request, error) -> new ListBusyPartitionsResponse(error.code(), List.of()))
                .notAudited()
                .handledBy((caller, request) -> CompletableFuture.supplyAsync(() -> list(request), lane)));
    }

    private ListBusyPartitionsResponse list(ListBusyPartitionsRequest request) {
        long sinceMillis = context.environment().clock().monotonicMillis() - BUSY_MILLIS;
        ClusterSnapshot cluster = context.metadata().snapshot();
        Set<Integer> live = Set.copyOf(request.liveBrokers());
        List<TopicPartition> busy = replicas.all().stream()
                .filter(replica -> replica.progress().lastWriteMillis() >= sinceMillis)
                .map(replica -> new LastWrite(replica.id(), replica.progress().lastWriteMillis()))
                .filter(write -> cluster.partition(write.id())
                        .filter(partition -> !live.containsAll(partition.replicas()))
                        .isPresent())
                .sorted(Comparator.comparingLong(LastWrite::millis).reversed().thenComparing(LastWrite::id))
                .limit(Math.max(0, request.maxPartitions()))
                .map(LastWrite::id)
                .toList();
        return new ListBusyPartitionsResponse(
                ErrorCode.NONE,
                Grouping.byTopic(
                        busy,
                        TopicPartition::topic,
                        (topic, ofTopic) -> new ListBusyPartitionsResponse.Topic(
                                topic,
                                ofTopic.stream().map(TopicPartition::partition).toList())));
    }
}
