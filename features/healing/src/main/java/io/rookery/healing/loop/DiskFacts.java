package io.rookery.healing.loop;

import io.rookery.controller.healing.PartitionFacts;
import io.rookery.healing.plan.DiskSpace;
import io.rookery.protocol.ErrorCode;
import io.rookery.protocol.TopicPartition;
import io.rookery.protocol.message.DescribeLogDirsResponse;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;

/** What the brokers have said of their log directories. A broker that has not answered is missing. */
public record DiskFacts(Map<Integer, List<Directory>> brokers) {
    public static final DiskFacts UNKNOWN = new DiskFacts(Map.of());

    /**
     * A log directory that works.
     *
     * @param isFull whether its broker has found it to be running out of room
     * @param logs the bytes of each log in it
     */
    public record Directory(long totalBytes, long usableBytes, boolean isFull, Map<TopicPartition, Long> logs) {}

    public List<Directory> of(int broker) {
        return brokers.getOrDefault(broker, List.of());
    }

    /** Empty if the broker has not answered, or has no such log. */
    public Optional<Long> bytes(TopicPartition partition, int broker) {
        return of(broker).stream()
                .flatMap(directory -> Stream.ofNullable(directory.logs().get(partition)))
                .findFirst();
    }

    /** What the replica has yet to copy from the leader; empty if the leader's size is not known. */
    public Optional<Long> bytesLeft(PartitionFacts partition, int broker) {
        return bytes(partition.id(), partition.leader())
                .map(size -> Math.max(0, size - bytes(partition.id(), broker).orElse(0L)));
    }

    /**
     * The bytes that a broker can take and keep this share of its disk free; negative if it can take none. The broker chooses among its directories that are not full, so the one with the least room counts.
     */
    public long room(int broker, int freePercent) {
        return of(broker).stream()
                .filter(directory -> !directory.isFull())
                .mapToLong(directory ->
                        new DiskSpace(directory.totalBytes(), directory.usableBytes()).roomKeepingFree(freePercent))
                .min()
                .orElse(-1);
    }

    static List<Directory> directoriesIn(DescribeLogDirsResponse answer) {
        List<Directory> directories = new ArrayList<>();
        for (var directory : answer.results()) {
            Map<TopicPartition, Long> logs = new HashMap<>();
            directory
                    .topics()
                    .forEach(topic -> topic.partitions().stream()
                            .filter(log -> !log.isFutureKey())
                            .forEach(log -> logs.put(
                                    new TopicPartition(topic.name(), log.partitionIndex()), log.partitionSize())));
            if (directory.errorCode() == ErrorCode.NONE) {
                directories.add(
                        new Directory(directory.totalBytes(), directory.usableBytes(), directory.isFull(), logs));
            }
        }
        return directories;
    }
}
