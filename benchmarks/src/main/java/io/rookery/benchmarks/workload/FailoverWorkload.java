package io.rookery.benchmarks.workload;

import io.rookery.benchmarks.cluster.Kind;
import io.rookery.benchmarks.cluster.ProcessCluster;
import io.rookery.benchmarks.cluster.Timing;
import java.util.Locale;
import java.util.Map;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Predicate;
import java.util.stream.IntStream;
import org.apache.kafka.common.ElectionType;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.message.MetadataResponseData.MetadataResponsePartition;

/** One broker gets a signal under steady writes. Each figure is the longest wait of one client on that same signal. */
enum FailoverWorkload implements Workload {
    STOP_BROKER,
    KILL_BROKER,
    KILL_CONTROLLER,
    FREEZE_BROKER;

    private static final int PARTITIONS = 3;
    private static final String TOPIC = "failover";

    /** Each broker leads one partition of each topic, and is so a coordinator too. */
    static final Map<String, String> SETTINGS = Map.of(
            "offsets.topic.num.partitions", String.valueOf(PARTITIONS),
            "transaction.state.log.num.partitions", String.valueOf(PARTITIONS),
            // The signals come faster than the default lets brokers be evicted.
            "rookery.failover.max.evictions.per.minute", "60");

    @Override
    public Map<String, Double> run(ClusterUnderTest cluster) throws Exception {
        if (!cluster.admin().listTopics().names().get().contains(TOPIC)) {
            cluster.create(TOPIC, PARTITIONS);
        }
        // Kafka's waits are its time-outs, which are long and vary little.
        int rounds =
                cluster.processes().kind() == Kind.ROOKERY ? cluster.scale().rounds(3) : 1;
        var done = new AtomicInteger();
        return Timing.medians(rounds, () -> round(cluster, done.getAndIncrement() == 0));
    }

    private Map<String, Double> round(ClusterUnderTest cluster, boolean isFirst) throws Exception {
        ProcessCluster processes = cluster.processes();
        processes.startMissingBrokers();
        awaitPreferredLeaders(cluster);
        try (var probes = new FailoverProbes(PARTITIONS)) {
            addClients(cluster, probes, isFirst);
            probes.warmUp(cluster.scale().seconds(2));
            int controller = cluster.controller();
            int victim = this == KILL_CONTROLLER ? controller : controller % ProcessCluster.BROKERS.size() + 1;
            try {
                switch (this) {
                    case STOP_BROKER -> processes.stop(victim);
                    case KILL_BROKER, KILL_CONTROLLER -> processes.kill(victim);
                    case FREEZE_BROKER -> processes.freeze(victim);
                }
                return probes.awaitLongestSeconds();
            } finally {
                processes.kill(victim);
            }
        }
    }

    private void addClients(ClusterUnderTest cluster, FailoverProbes probes, boolean isFirst) throws Exception {
        String prefix = name().toLowerCase(Locale.ROOT);
        var java = new JavaClients(
                cluster,
                IntStream.range(0, PARTITIONS)
                        .mapToObj(index -> new TopicPartition(TOPIC, index))
                        .toList());
        probes.add(prefix + "_tuned_s", 0.02, java.tunedProducer());
        // After a freeze these wait for their own long time-outs, so once is enough.
        if (this == KILL_BROKER || (this == FREEZE_BROKER && isFirst)) {
            probes.add(prefix + "_java_s", 0.05, java.defaultProducer());
            LibrdkafkaProducer.start(cluster, TOPIC)
                    .ifPresent(client -> probes.add(prefix + "_librdkafka_s", 0.05, client));
        }
        if (this == KILL_BROKER) {
            probes.add(prefix + "_offsets_s", 0.1, java.offsetCommitter());
            probes.add(prefix + "_transactions_s", 0.1, java.transactionCommitter());
        }
    }

    /** Otherwise a broker that has just restarted leads nothing, and no client would notice its failure. */
    private static void awaitPreferredLeaders(ClusterUnderTest cluster) throws Exception {
        for (int broker : ProcessCluster.BROKERS) {
            Timing.waitUntil("the preferred replicas lead", 0.1, () -> {
                if (holdsForAll(
                        cluster,
                        broker,
                        partition -> partition.isrNodes().size()
                                        == partition.replicaNodes().size()
                                && partition.leaderId()
                                        == partition.replicaNodes().get(0))) {
                    return true;
                }
                // A partition whose preferred replica is not yet in sync has its own error, and is asked for again.
                cluster.admin()
                        .electLeaders(ElectionType.PREFERRED, null)
                        .partitions()
                        .get();
                return false;
            });
        }
    }

    private static boolean holdsForAll(
            ClusterUnderTest cluster, int broker, Predicate<MetadataResponsePartition> condition) {
        return cluster.processes()
                .rawClient(broker)
                .metadata()
                .filter(metadata -> metadata.topics().find(TOPIC) != null
                        && metadata.topics().stream()
                                .flatMap(topic -> topic.partitions().stream())
                                .allMatch(condition))
                .isPresent();
    }
}
