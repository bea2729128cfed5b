package io.rookery.broker.storage;

import io.rookery.broker.api.Caller;
import io.rookery.broker.api.Handler;
import io.rookery.log.DirectoryUsage;
import io.rookery.log.LogManager;
import io.rookery.protocol.ErrorCode;
import io.rookery.protocol.Grouping;
import io.rookery.protocol.TopicPartition;
import io.rookery.protocol.message.DescribeLogDirsRequest;
import io.rookery.protocol.message.DescribeLogDirsResponse;
import io.rookery.replication.replica.Replicas;
import java.util.HashSet;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionStage;
import java.util.concurrent.Executor;
import java.util.function.Predicate;

/** Tells what each log directory holds, and how much room is left. */
record DescribeLogDirsHandler(LogManager logs, Replicas replicas, Executor workers)
        implements Handler<DescribeLogDirsRequest, DescribeLogDirsResponse> {
    private static final long UNKNOWN_LAG = -1;

    @Override
    public CompletionStage<DescribeLogDirsResponse> handle(Caller caller, DescribeLogDirsRequest request) {
        return CompletableFuture.supplyAsync(
                () -> new DescribeLogDirsResponse(
                        0,
                        ErrorCode.NONE,
                        logs.usage(wanted(request)).stream().map(this::answer).toList()),
                workers);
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

    private DescribeLogDirsResponse.Directory answer(DirectoryUsage directory) {
        var answer = DescribeLogDirsResponse.Directory.builder()
                .logDir(directory.path().toString());
        directory
                .space()
                .ifPresentOrElse(
                        space -> answer.totalBytes(space.totalBytes()).usableBytes(space.usableBytes()),
                        () -> answer.errorCode(ErrorCode.KAFKA_STORAGE_ERROR));
        return answer.topics(Grouping.byTopic(
                        directory.logs(),
                        log -> log.partition().topic(),
                        (topic, ofTopic) -> new DescribeLogDirsResponse.Topic(
                                topic, ofTopic.stream().map(this::answer).toList())))
                .build();
    }

    // A current log lags by how far its high watermark is past its end, which is never.
    private DescribeLogDirsResponse.Partition answer(DirectoryUsage.Entry log) {
        long lag = replicas.find(log.partition())
                .map(replica -> log.isFuture() ? Math.max(0, replica.log().endOffset() - log.endOffset()) : 0)
                .orElse(UNKNOWN_LAG);
        return new DescribeLogDirsResponse.Partition(log.partition().partition(), log.bytes(), lag, log.isFuture());
    }
}
