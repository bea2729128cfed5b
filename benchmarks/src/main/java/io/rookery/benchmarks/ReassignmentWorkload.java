package io.rookery.benchmarks;

import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.Random;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.config.ConfigResource;

/** Moves 2 GB in four partitions from broker to broker: three times at full speed, then under a throttle. */
record ReassignmentWorkload() implements Workload {
    private static final String TOPIC = "move";
    private static final int PARTITIONS = 4;
    private static final int RECORDS = 200_000;
    private static final int RECORD_BYTES = 10_000;
    private static final double MEGABYTES = RECORDS * (RECORD_BYTES / 1e6);
    private static final String THROTTLE_BYTES_PER_SECOND = "100000000";

    @Override
    public Map<String, Double> run(ClusterUnderTest cluster) throws Exception {
        List<TopicPartition> partitions = cluster.create(
                TOPIC, PARTITIONS, List.of(1), Map.of("min.insync.replicas", "1", "file.delete.delay.ms", "0"));
        byte[] value = new byte[RECORD_BYTES];
        new Random(1).nextBytes(value);
        cluster.write(RECORDS, index -> new ProducerRecord<>(TOPIC, index % PARTITIONS, null, value));
        Iterator<Integer> targets = List.of(2, 3, 1).iterator();
        double unthrottled = Timing.median(3, () -> megabytesPerSecond(cluster, partitions, targets.next()));

        cluster.configure(
                ConfigResource.Type.TOPIC,
                TOPIC,
                Map.of("leader.replication.throttled.replicas", "*", "follower.replication.throttled.replicas", "*"));
        for (String broker : List.of("1", "2")) {
            cluster.configure(
                    ConfigResource.Type.BROKER,
                    broker,
                    Map.of(
                            "leader.replication.throttled.rate",
                            THROTTLE_BYTES_PER_SECOND,
                            "follower.replication.throttled.rate",
                            THROTTLE_BYTES_PER_SECOND));
        }
        double throttled = megabytesPerSecond(cluster, partitions, 2);
        cluster.admin().deleteTopics(List.of(TOPIC)).all().get();
        return Map.of("move_mb_per_s", unthrottled, "move_throttled_to_100_mb_per_s", throttled);
    }

    private static double megabytesPerSecond(ClusterUnderTest cluster, List<TopicPartition> partitions, int target)
            throws Exception {
        // The deletion of the last reassignment's source must not be part of this one.
        Thread.sleep(2000);
        long began = System.nanoTime();
        cluster.reassign(partitions, List.of(target));
        return MEGABYTES / Timing.secondsSince(began);
    }
}
