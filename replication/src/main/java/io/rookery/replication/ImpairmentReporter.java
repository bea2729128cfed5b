package io.rookery.replication;

import io.rookery.log.manager.LogManager;
import io.rookery.protocol.ErrorCode;
import io.rookery.protocol.Grouping;
import io.rookery.protocol.Impairment;
import io.rookery.protocol.TopicPartition;
import io.rookery.protocol.message.AlterPartitionRequest;
import io.rookery.replication.replica.Replica;
import io.rookery.replication.replica.Replicas;
import io.rookery.runtime.Scheduler;
import io.rookery.runtime.Timer;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Executor;
import org.jspecify.annotations.Nullable;

/**
 * Tells the controller which replicas are impaired, in a field of AlterPartition that other controllers skip. It
 * sends nothing while all are well. Its lane owns its state.
 */
final class ImpairmentReporter implements AutoCloseable {
    private static final int VERSION = 3;
    private static final long CHECK_MILLIS = 250;
    private static final int CHECKS_PER_REPEAT = 8;

    private final int brokerId;
    private final LogManager logs;
    private final Replicas replicas;
    private final BrokerConnections connections;
    private final Executor lane;
    private final Timer timer;
    /** For each impaired replica, its end offset when that was first seen. */
    private Map<Replica, Long> endsWhenImpaired = Map.of();

    /** Null while the outcome of a report is unknown. */
    private @Nullable List<AlterPartitionRequest.ImpairedTopic> reported = List.of();

    private boolean marked;
    private int fullDirectories;
    private boolean gainedRoom;
    private int checksSinceReport;
    private long reportNumber;
    private boolean busy;

    ImpairmentReporter(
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

    /** Any thread may call it. */
    void onMarked() {
        lane.execute(() -> marked = true);
    }

    private void check() {
        if (busy) {
            return;
        }
        int before = fullDirectories;
        fullDirectories = logs.fullDirectories().size();
        gainedRoom |= fullDirectories < before;
        if (fullDirectories == 0 && !gainedRoom && !marked && endsWhenImpaired.isEmpty() && reported != null) {
            return;
        }
        marked = false;
        List<AlterPartitionRequest.ImpairedTopic> report = report(readyToGiveUp());
        if (gainedRoom || !report.equals(reported) || ++checksSinceReport >= CHECKS_PER_REPEAT) {
            send(report);
        }
    }

    private List<Replica> readyToGiveUp() {
        Map<Replica, Long> ends = new HashMap<>();
        for (Replica replica : replicas.all()) {
            if (replica.isImpaired()) {
                ends.put(
                        replica,
                        Math.min(
                                endsWhenImpaired.getOrDefault(replica, Long.MAX_VALUE),
                                replica.log().endOffset()));
            }
        }
        endsWhenImpaired = ends;
        return ends.entrySet().stream()
                .filter(entry -> !holdsUncopiedWrites(entry.getKey(), entry.getValue()))
                .map(Map.Entry::getKey)
                .sorted(Comparator.comparing(Replica::id))
                .toList();
    }

    // A new leader would lack them, and acks=1 has acknowledged them. Later writes have waited for the followers.
    private static boolean holdsUncopiedWrites(Replica replica, long endWhenImpaired) {
        return replica.log().highWatermark() < endWhenImpaired
                && !replica.followers().haveCopied(endWhenImpaired);
    }

    private static List<AlterPartitionRequest.ImpairedTopic> report(List<Replica> impaired) {
        List<AlterPartitionRequest.ImpairedTopic> report = new ArrayList<>();
        for (Impairment reason : Impairment.values()) {
            report.addAll(Grouping.byTopic(
                    impaired.stream()
                            .filter(replica -> replica.isImpaired(reason))
                            .map(Replica::id)
                            .toList(),
                    TopicPartition::topic,
                    (topic, ids) -> new AlterPartitionRequest.ImpairedTopic(
                            topic,
                            reason.id(),
                            ids.stream().map(TopicPartition::partition).toList())));
        }
        return report;
    }

    private void send(List<AlterPartitionRequest.ImpairedTopic> report) {
        busy = true;
        reported = null;
        var request = AlterPartitionRequest.builder()
                .brokerId(brokerId)
                .brokerEpoch(connections.brokerEpoch())
                .impairedReplicas(report)
                .reportNumber(++reportNumber)
                .hasRoomAgain(gainedRoom && logs.isWhollyOnline())
                .build();
        connections
                .askController(request, VERSION)
                .whenCompleteAsync(
                        (response, failure) -> {
                            busy = false;
                            if (failure == null && response.errorCode() == ErrorCode.NONE) {
                                reported = report;
                                gainedRoom = false;
                                checksSinceReport = 0;
                            }
                        },
                        lane);
    }
}
