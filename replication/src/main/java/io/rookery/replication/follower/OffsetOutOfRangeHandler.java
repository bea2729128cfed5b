package io.rookery.replication.follower;

import static java.util.concurrent.CompletableFuture.completedFuture;

import io.rookery.log.Log;
import io.rookery.protocol.ErrorCode;
import io.rookery.protocol.Grouping;
import io.rookery.protocol.TopicPartition;
import io.rookery.protocol.message.ListOffsetsRequest;
import io.rookery.protocol.message.RequestChannel;
import io.rookery.replication.replica.Replica;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletionStage;
import java.util.concurrent.Executor;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Moves the logs of followers whose next offset their leader does not have back into the leader's range. */
record OffsetOutOfRangeHandler(int brokerId, RequestChannel leader, Executor workers) {
    private static final Logger LOG = LoggerFactory.getLogger(OffsetOutOfRangeHandler.class);
    private static final int VERSION = 9;
    private static final long LATEST = -1;
    private static final long EARLIEST = -2;
    private static final long EARLIEST_LOCAL = -4;

    private interface Step {
        void take(Replica replica, long leaderStart, long leaderEnd);
    }

    /** A partition that the leader does not answer for is left as it is, and will be out of range again. */
    CompletionStage<Void> repair(List<PartitionFetchState> partitions) {
        return offsets(partitions, EARLIEST)
                .thenAcceptBothAsync(
                        offsets(partitions, LATEST),
                        (starts, ends) -> {
                            forEach(partitions, starts, ends, OffsetOutOfRangeHandler::announce);
                            forEach(partitions, starts, ends, OffsetOutOfRangeHandler::move);
                        },
                        workers);
    }

    /** For those whose next offset the leader has offloaded: each begins again where the leader's local records do. */
    Map<PartitionFetchState, CompletionStage<Void>> skipOffloaded(List<PartitionFetchState> partitions) {
        CompletionStage<Map<TopicPartition, Long>> starts = offsets(partitions, EARLIEST);
        CompletionStage<Map<TopicPartition, Long>> localStarts = offsets(partitions, EARLIEST_LOCAL);
        Map<PartitionFetchState, CompletionStage<Void>> skips = new LinkedHashMap<>();
        for (PartitionFetchState partition : partitions) {
            TopicPartition id = partition.replica().id();
            skips.put(
                    partition,
                    starts.thenCompose(
                            all -> localStarts.thenCompose(local -> all.containsKey(id) && local.containsKey(id)
                                    ? skipTo(partition, all.get(id), local.get(id))
                                    : completedFuture(null))));
        }
        return skips;
    }

    private CompletionStage<Void> skipTo(PartitionFetchState partition, long leaderStart, long leaderLocalStart) {
        if (leaderLocalStart <= Math.max(leaderStart, partition.replica().log().endOffset())) {
            return completedFuture(null);
        }
        return partition
                .replica()
                .remote()
                .prefixFrom(leaderLocalStart)
                .thenAcceptAsync(
                        prefix -> partition.changeLog(log -> {
                            LOG.info(
                                    "Restarting {} at offset {}: what follows {} is in remote storage",
                                    log.partition(),
                                    prefix.endOffset(),
                                    log.endOffset());
                            log.restartAfter(prefix, leaderStart);
                        }),
                        workers);
    }

    private static void forEach(
            List<PartitionFetchState> partitions,
            Map<TopicPartition, Long> starts,
            Map<TopicPartition, Long> ends,
            Step step) {
        for (PartitionFetchState partition : partitions) {
            Long start = starts.get(partition.replica().id());
            Long end = ends.get(partition.replica().id());
            if (start != null && end != null) {
                partition.changeLog(log -> step.take(partition.replica(), start, end));
            }
        }
    }

    private static void announce(Replica replica, long leaderStart, long leaderEnd) {
        Log log = replica.log();
        if (log.endOffset() < leaderStart) {
            // A restart needs some room. On a full disk, this lets retention make it.
            if (log.isOnFullDisk()) {
                log.raiseStartOffset(leaderStart);
            }
            log.expectRestart();
        } else {
            FollowerTruncation.announce(log, leaderEnd);
        }
    }

    private static void move(Replica replica, long leaderStart, long leaderEnd) {
        Log log = replica.log();
        if (log.endOffset() > leaderEnd) {
            LOG.warn(
                    "Truncating {} from offset {} back to {}, the end of its leader's log",
                    log.partition(),
                    log.endOffset(),
                    leaderEnd);
            FollowerTruncation.apply(replica, leaderEnd);
        } else if (log.endOffset() < leaderStart) {
            LOG.info(
                    "Restarting {} at offset {}: its leader no longer has what follows {}",
                    log.partition(),
                    leaderStart,
                    log.endOffset());
            log.restartAt(leaderStart);
        }
    }

    private CompletionStage<Map<TopicPartition, Long>> offsets(List<PartitionFetchState> partitions, long which) {
        List<ListOffsetsRequest.Topic> topics = Grouping.byTopic(
                partitions,
                partition -> partition.replica().id().topic(),
                (name, ofTopic) -> new ListOffsetsRequest.Topic(
                        name,
                        ofTopic.stream()
                                .map(partition -> new ListOffsetsRequest.Partition(
                                        partition.replica().id().partition(),
                                        partition.term().epoch(),
                                        which,
                                        1))
                                .toList()));
        return leader.send(
                        ListOffsetsRequest.builder()
                                .replicaId(brokerId)
                                .topics(topics)
                                .build(),
                        VERSION)
                .thenApply(response -> {
                    Map<TopicPartition, Long> offsets = new HashMap<>();
                    for (var topic : response.topics()) {
                        topic.partitions().stream()
                                .filter(answer -> answer.errorCode() == ErrorCode.NONE)
                                .forEach(answer -> offsets.put(
                                        new TopicPartition(topic.name(), answer.partitionIndex()), answer.offset()));
                    }
                    return offsets;
                });
    }
}
