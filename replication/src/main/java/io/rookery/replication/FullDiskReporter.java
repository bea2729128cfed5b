package io.rookery.replication;

import io.rookery.log.manager.LogManager;
import io.rookery.protocol.ErrorCode;
import io.rookery.protocol.Grouping;
import io.rookery.protocol.TopicPartition;
import io.rookery.protocol.message.AlterPartitionRequest;
import io.rookery.replication.replica.Replica;
import io.rookery.replication.replica.Replicas;
import io.rookery.runtime.Scheduler;
import io.rookery.runtime.Timer;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Executor;

/**
 * Tells the controller which replicas are on full disks, in a field of AlterPartition that other controllers skip. It
 * sends nothing while there is room. Its lane owns its state.
 */
final class FullDiskReporter implements AutoCloseable {
    private static final int VERSION = 3;
    private static final long CHECK_MILLIS = 250;
    private static final int CHECKS_PER_REPEAT = 8;

    private final int brokerId;
    private final LogManager logs;
    private final Replicas replicas;
    private final BrokerConnections connections;
    private final Executor lane;
    private final Timer timer;
    /** For each replica on a full disk, its end offset when that was first seen. */
    private Map<Replica, Long> endsWhenFull = Map.of();

    private List<TopicPartition> reported = List.of();
    private int fullDirectories;
    private boolean gainedRoom;
    private int checksSinceReport;
    private boolean busy;

    FullDiskReporter(
            int brokerId,
            LogManager logs,
            Replicas replicas,
            BrokerConnections connections,
            Executor lane,
            Scheduler scheduler) {
        this.brokerId = brokerId;
        this.logs = logs;
        this.replicas = replicas;
        this.connections = connections;
        this.lane = lane;
        this.timer = scheduler.every(CHECK_MILLIS, lane, this::check);
    }

    @Override
    public void close() {
        timer.cancel();
    }

    private void check() {
        if (busy) {
            return;
        }
        int before = fullDirectories;
        fullDirectories = logs.fullDirectories().size();
        gainedRoom |= fullDirectories < before;
        if (fullDirectories == 0 && !gainedRoom) {
            return;
        }
        List<TopicPartition> full = readyToGiveUp();
        if (gainedRoom || !full.equals(reported) || ++checksSinceReport >= CHECKS_PER_REPEAT) {
            send(full);
        }
    }

    private List<TopicPartition> readyToGiveUp() {
        Map<Replica, Long> ends = new HashMap<>();
        for (Replica replica : replicas.all()) {
            if (replica.log().isOnFullDisk()) {
                ends.put(
                        replica,
                        Math.min(
                                endsWhenFull.getOrDefault(replica, Long.MAX_VALUE),
                                replica.log().endOffset()));
            }
        }
        endsWhenFull = ends;
        return ends.entrySet().stream()
                .filter(entry -> !holdsUncopiedWrites(entry.getKey(), entry.getValue()))
                .map(entry -> entry.getKey().id())
                .sorted()
                .toList();
    }

    // A new leader would lack them, and acks=1 has acknowledged them. Later writes have waited for the followers.
    private static boolean holdsUncopiedWrites(Replica replica, long endWhenFull) {
        return replica.log().highWatermark() < endWhenFull
                && !replica.followers().haveCopied(endWhenFull);
    }

    private void send(List<TopicPartition> full) {
        busy = true;
        var request = AlterPartitionRequest.builder()
                .brokerId(brokerId)
                .brokerEpoch(connections.brokerEpoch())
                .fullReplicas(Grouping.byTopic(
                        full,
                        TopicPartition::topic,
                        (topic, ids) -> new AlterPartitionRequest.FullTopic(
                                topic,
                                ids.stream().map(TopicPartition::partition).toList())))
                .hasRoomAgain(gainedRoom && logs.isWhollyOnline())
                .build();
        connections
                .askController(request, VERSION)
                .whenCompleteAsync(
                        (response, failure) -> {
                            busy = false;
                            if (failure == null && response.errorCode() == ErrorCode.NONE) {
                                reported = full;
                                gainedRoom = false;
                                checksSinceReport = 0;
                            }
                        },
                        lane);
    }
}
