package io.rookery.benchmarks.workload;

import io.rookery.benchmarks.cluster.ProcessCluster;
import io.rookery.benchmarks.cluster.RawClient;
import io.rookery.benchmarks.cluster.Timing;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.apache.kafka.clients.admin.NewTopic;
import org.apache.kafka.common.message.MetadataResponseData;
import org.apache.kafka.common.message.MetadataResponseData.MetadataResponseTopic;

/**
 * 50,000 partitions with three replicas each. They are watched with raw requests, since a stock client of so many
 * is slower than the brokers. The later step needs the first.
 */
enum WideClusterWorkload implements Workload {
    CREATE {
        @Override
        public Map<String, Double> run(ClusterUnderTest cluster) throws Exception {
            long began = System.nanoTime();
            for (int number = 0; number < TOPICS; number++) {
                cluster.admin()
                        .createTopics(List.of(new NewTopic(PREFIX + number, width(cluster), (short) 3)))
                        .all()
                        .get();
            }
            double create = secondsUntilServed(cluster, began);
            Timing.sleep(cluster.scale().seconds(15));
            // The first checks also compile their code.
            Map<String, Double> figures = Timing.medians(
                    cluster.scale().rounds(3),
                    () -> Map.of("wide_check_s", secondsUntilServed(cluster, System.nanoTime())));
            figures.put("wide_create_s", create);
            figures.put("wide_memory_mb", cluster.processes().residentMegabytes());
            return figures;
        }
    },
    KILL_CONTROLLER {
        @Override
        public Map<String, Double> run(ClusterUnderTest cluster) throws Exception {
            ProcessCluster processes = cluster.processes();
            int controller = cluster.controller();
            long killed = System.nanoTime();
            processes.kill(controller);
            double served = secondsUntilServed(cluster, killed);

            RawClient survivor = processes.rawClient(processes.running().get(0));
            // Until the dead broker has left the ISRs, they would look as if it were back.
            awaitIsrsOf(2, survivor);
            long restarted = System.nanoTime();
            processes.startMissingBrokers();
            awaitIsrsOf(3, survivor);
            double inSync = Timing.secondsSince(restarted);

            long stopped = System.nanoTime();
            processes.stop(controller);
            return Map.of(
                    "wide_served_after_kill_s",
                    served,
                    "wide_in_sync_s",
                    inSync,
                    "wide_stop_s",
                    Timing.secondsSince(stopped));
        }
    };

    private static final String PREFIX = "wide-";
    private static final int TOPICS = 50;
    private static final double PAUSE_SECONDS = 0.2;

    private static int width(ClusterUnderTest cluster) {
        return cluster.scale().of(1000, 5);
    }

    private static double secondsUntilServed(ClusterUnderTest cluster, long began) throws Exception {
        ProcessCluster processes = cluster.processes();
        RawClient anyBroker = processes.rawClient(processes.running().get(0));
        Timing.waitUntil(
                "all partitions are served",
                PAUSE_SECONDS,
                () -> anyBroker
                        .metadata()
                        .filter(metadata -> areServed(cluster, metadata))
                        .isPresent());
        return Timing.secondsSince(began);
    }

    private static boolean areServed(ClusterUnderTest cluster, MetadataResponseData metadata) {
        Map<Integer, Map<String, List<Integer>>> byLeader = new HashMap<>();
        topics(metadata)
                .forEach(topic -> topic.partitions()
                        .forEach(partition -> byLeader.computeIfAbsent(partition.leaderId(), leader -> new HashMap<>())
                                .computeIfAbsent(topic.name(), name -> new ArrayList<>())
                                .add(partition.partitionIndex())));
        ProcessCluster processes = cluster.processes();
        return topics(metadata).mapToInt(topic -> topic.partitions().size()).sum() == TOPICS * width(cluster)
                && processes.running().containsAll(byLeader.keySet())
                && byLeader.entrySet().stream()
                        .allMatch(led -> processes.rawClient(led.getKey()).leads(led.getValue()));
    }

    private static void awaitIsrsOf(int size, RawClient broker) throws Exception {
        Timing.waitUntil(
                "every ISR has " + size + " replicas",
                PAUSE_SECONDS,
                () -> broker.metadata()
                        .filter(metadata -> topics(metadata)
                                .flatMap(topic -> topic.partitions().stream())
                                .allMatch(partition -> partition.isrNodes().size() == size))
                        .isPresent());
    }

    private static Stream<MetadataResponseTopic> topics(MetadataResponseData metadata) {
        return metadata.topics().stream().filter(topic -> topic.name().startsWith(PREFIX));
    }
}
