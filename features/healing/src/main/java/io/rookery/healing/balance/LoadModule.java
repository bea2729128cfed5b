package io.rookery.healing.balance;

import static io.rookery.protocol.acl.AclOperation.CLUSTER_ACTION;
import static io.rookery.protocol.acl.AclOperation.DESCRIBE;

import io.rookery.api.BrokerContext;
import io.rookery.api.BrokerModule;
import io.rookery.api.metrics.TopicTraffic;
import io.rookery.api.route.Route;
import io.rookery.log.manager.DirectoryUsage;
import io.rookery.log.manager.LogManager;
import io.rookery.protocol.ErrorCode;
import io.rookery.protocol.Grouping;
import io.rookery.protocol.message.Api;
import io.rookery.protocol.message.DescribeLoadRequest;
import io.rookery.protocol.message.DescribeLoadResponse;
import io.rookery.replication.replica.Replica;
import io.rookery.replication.replica.Replicas;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.stream.Stream;

/** Tells the controller and the command this broker's load. It reads counters that are kept anyway, and only when asked. */
public record LoadModule(BrokerContext context, LogManager logs, Replicas replicas) implements BrokerModule {
    private record Led(String topic, DescribeLoadResponse.Partition partition) {}

    @Override
    public List<Route> routes() {
        return List.of(Route.of(Api.DESCRIBE_LOAD, DescribeLoadRequest.class)
                .allowedIf(
                        (access, request) -> access.holdsOnCluster(CLUSTER_ACTION) || access.allowsOnCluster(DESCRIBE),
                        request -> DescribeLoadResponse.builder()
                                .errorCode(ErrorCode.CLUSTER_AUTHORIZATION_FAILED)
                                .build())
                .notAudited()
                .handledBy((caller, request) -> CompletableFuture.supplyAsync(
                        this::describe, context.scheduler().diskWorkers())));
    }

    private DescribeLoadResponse describe() {
        List<DirectoryUsage> directories =
                logs.usage(id -> replicas.find(id).filter(Replica::isLeader).isPresent());
        List<Led> led = directories.stream()
                .flatMap(directory -> directory.logs().stream())
                .filter(log -> !log.isFuture())
                .sorted(Comparator.comparing(DirectoryUsage.Entry::partition))
                .flatMap(this::describe)
                .toList();
        return new DescribeLoadResponse(
                ErrorCode.NONE,
                context.environment().clock().monotonicMillis(),
                directories.stream()
                        .flatMap(directory -> directory.space().stream()
                                .map(space -> new DescribeLoadResponse.Directory(
                                        space.totalBytes(),
                                        // A quota, or a lack of inodes, does not show in the free bytes.
                                        directory.isFull() ? 0 : space.usableBytes(),
                                        directory.deletingBytes())))
                        .toList(),
                Grouping.byTopic(
                        led,
                        Led::topic,
                        (topic, ofTopic) -> new DescribeLoadResponse.Topic(
                                topic,
                                bytesOut(topic),
                                ofTopic.stream().map(Led::partition).toList())));
    }

    private Stream<Led> describe(DirectoryUsage.Entry log) {
        return replicas.find(log.partition()).stream()
                .map(replica -> new Led(
                        log.partition().topic(),
                        new DescribeLoadResponse.Partition(
                                log.partition().partition(),
                                replica.term().epoch(),
                                log.bytes(),
                                log.appendedBytes())));
    }

    private long bytesOut(String topic) {
        return Optional.ofNullable(context.counters().traffic().topics().get(topic))
                .map(traffic -> traffic.total(TopicTraffic.Flow.BYTES_OUT))
                .orElse(0L);
    }
}
