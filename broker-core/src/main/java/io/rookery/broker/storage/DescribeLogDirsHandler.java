package io.rookery.broker.storage;

import static io.rookery.protocol.ErrorCode.CLUSTER_AUTHORIZATION_FAILED;
import static io.rookery.protocol.acl.AclOperation.CLUSTER_ACTION;
import static io.rookery.protocol.acl.AclOperation.DESCRIBE;

import io.rookery.api.route.Access;
import io.rookery.api.route.Caller;
import io.rookery.api.route.Handler;
import io.rookery.api.route.Route;
import io.rookery.log.manager.DirectoryUsage;
import io.rookery.log.manager.LogManager;
import io.rookery.log.stray.StrayLog;
import io.rookery.protocol.ErrorCode;
import io.rookery.protocol.Grouping;
import io.rookery.protocol.TopicPartition;
import io.rookery.protocol.Uuid;
import io.rookery.protocol.message.Api;
import io.rookery.protocol.message.DescribeLogDirsRequest;
import io.rookery.protocol.message.DescribeLogDirsResponse;
import io.rookery.protocol.message.DescribeLogDirsResponse.Coordination;
import io.rookery.replication.replica.Replicas;
import java.util.HashSet;
import java.util.List;
import java.util.Locale;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionStage;
import java.util.concurrent.Executor;
import java.util.function.Predicate;
import java.util.function.Supplier;

/** Tells what each log directory holds, and how much room is left. */
record DescribeLogDirsHandler(LogManager logs, Replicas replicas, Supplier<Coordination> coordination, Executor workers)
        implements Handler<DescribeLogDirsRequest, DescribeLogDirsResponse> {
    private static final long UNKNOWN_LAG = -1;

    Route route() {
        return Route.of(Api.DESCRIBE_LOG_DIRS, DescribeLogDirsRequest.class)
                .allowedIf(
                        DescribeLogDirsHandler::isAllowed,
                        request -> DescribeLogDirsResponse.builder()
                                .errorCode(CLUSTER_AUTHORIZATION_FAILED)
                                .build())
                .notAudited()
                .handledBy(this);
    }

    @Override
    public CompletionStage<DescribeLogDirsResponse> handle(Caller caller, DescribeLogDirsRequest request) {
        return CompletableFuture.supplyAsync(() -> answer(request), workers);
    }

    private DescribeLogDirsResponse answer(DescribeLogDirsRequest request) {
        Predicate<TopicPartition> wanted = wanted(request);
        return new DescribeLogDirsResponse(
                0,
                ErrorCode.NONE,
                logs.usage(wanted).stream()
                        .map(directory -> answer(directory, request.withHistory()))
                        .toList(),
                request.withHistory() ? strays(List.of().equals(request.topics()) ? any -> true : wanted) : null,
                request.withHistory() ? coordination.get() : Coordination.DEFAULT);
    }

    private List<DescribeLogDirsResponse.StrayLog> strays(Predicate<TopicPartition> wanted) {
        return logs.strays().all().stream()
                .filter(stray -> wanted.test(new TopicPartition(
                        stray.owner()
                                .map(StrayLog.Topic::name)
                                .orElse(stray.partition().topic()),
                        stray.partition().partition())))
                .map(DescribeLogDirsHandler::describe)
                .toList();
    }

    private static DescribeLogDirsResponse.StrayLog describe(StrayLog stray) {
        StrayLog.Topic owner = stray.owner().orElse(new StrayLog.Topic("", Uuid.ZERO));
        return DescribeLogDirsResponse.StrayLog.builder()
                .path(stray.path().toString())
                .topic(stray.partition().topic())
                .partition(stray.partition().partition())
                .topicId(stray.topicId())
                .cause(stray.cause().name().toLowerCase(Locale.ROOT))
                .setAsideMs(stray.setAsideMillis())
                .startOffset(stray.offsets().start())
                .endOffset(stray.offsets().end())
                .lastEpoch(stray.offsets().lastEpoch())
                .size(stray.bytes())
                .ownerTopic(owner.name())
                .ownerTopicId(owner.id())
                .build();
    }

    private static Predicate<TopicPartition> wanted(DescribeLogDirsRequest request) {
        if (request.topics() == null) {
            return any -> true;
        }
        Set<TopicPartition> named = new HashSet<>();
        for (var topic : request.topics()) {
            topic.partitions().forEach(index -> named.add(new TopicPartition(topic.topic(), index)));
        }
        return named::contains;
    }

    private DescribeLogDirsResponse.Directory answer(DirectoryUsage directory, boolean withHistory) {
        var answer = DescribeLogDirsResponse.Directory.builder()
                .logDir(directory.path().toString())
                .isFull(withHistory && directory.isFull());
        directory
                .space()
                .ifPresentOrElse(
                        space -> answer.totalBytes(space.totalBytes()).usableBytes(space.usableBytes()),
                        () -> answer.errorCode(ErrorCode.KAFKA_STORAGE_ERROR));
        return answer.topics(Grouping.byTopic(
                        directory.logs(),
                        log -> log.partition().topic(),
                        (topic, ofTopic) -> new DescribeLogDirsResponse.Topic(
                                topic,
                                ofTopic.stream()
                                        .map(log -> answer(log, withHistory))
                                        .toList())))
                .build();
    }

    // A current log lags by how far its high watermark is past its end, which is never.
    private DescribeLogDirsResponse.Partition answer(DirectoryUsage.Entry log, boolean withHistory) {
        long lag = replicas.find(log.partition())
                .map(replica -> log.isFuture() ? Math.max(0, replica.log().endOffset() - log.endOffset()) : 0)
                .orElse(UNKNOWN_LAG);
        var answer = DescribeLogDirsResponse.Partition.builder()
                .partitionIndex(log.partition().partition())
                .partitionSize(log.bytes())
                .offsetLag(lag)
                .isFutureKey(log.isFuture());
        if (withHistory) {
            int told = replicas.find(log.partition())
                    .map(replica -> replica.term().epoch())
                    .orElse(-1);
            answer.logTopicId(log.topicId()).highestEpoch(Math.max(told, log.latestEpoch()));
        }
        return answer.build();
    }

    /** The controller asks for the history, with no more rights than a broker must have. */
    private static boolean isAllowed(Access access, DescribeLogDirsRequest request) {
        return (request.withHistory() && access.holdsOnCluster(CLUSTER_ACTION)) || access.allowsOnCluster(DESCRIBE);
    }
}
