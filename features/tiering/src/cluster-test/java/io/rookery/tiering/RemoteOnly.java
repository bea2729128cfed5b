package io.rookery.tiering;

import io.rookery.protocol.TopicPartition;
import io.rookery.simulator.SimulatedCluster;
import io.rookery.tiering.store.MemoryBucket;
import java.util.stream.Stream;

/** For other features' scenarios: a cluster whose tiered topics keep no record on a broker. */
public final class RemoteOnly {
    public final MemoryBucket bucket;
    private final SimulatedCluster cluster;

    /** Call it before the brokers start. */
    public RemoteOnly(SimulatedCluster cluster) {
        this.cluster = cluster;
        bucket = new MemoryBucket(cluster.simulation);
        cluster.with(bucket).with("remote.log.manager.task.interval.ms", 200);
    }

    public static String[] settings(String... others) {
        return Stream.concat(Stream.of("remote.storage.enable=true", "local.retention.ms=1"), Stream.of(others))
                .toArray(String[]::new);
    }

    public void awaitOffload(TopicPartition id) {
        cluster.runUntil(() -> cluster.running().stream()
                .flatMap(broker -> cluster.metrics(broker).replicas().find(id).stream())
                .allMatch(replica ->
                        replica.log().localStartOffset() == replica.log().endOffset()));
    }

    public void wipe(int broker, TopicPartition id) {
        cluster.stop(broker);
        cluster.replaceDisk(broker);
        cluster.start(broker);
        cluster.awaitIsr(id, 1, 2, 3);
        cluster.simulation.runFor(2000);
    }

    public void fail() {
        bucket.decideBy(request -> MemoryBucket.Outcome.FAILS);
    }
}
