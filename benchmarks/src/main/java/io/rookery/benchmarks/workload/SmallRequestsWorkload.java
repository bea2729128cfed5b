package io.rookery.benchmarks.workload;

import io.rookery.benchmarks.cluster.Timing;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Semaphore;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.TopicPartition;

/** Six producers send one record of 100 bytes in each request, and a consumer reads them: the cost of a request. */
enum SmallRequestsWorkload implements Workload {
    /** It needs brokers that have just started, and is the long warm-up for the workloads after it. */
    UNSYNCED {
        @Override
        public Map<String, Double> run(ClusterUnderTest cluster) throws Exception {
            try (var threads = new ClientThreads()) {
                Acknowledgements acknowledgements = begin(cluster, threads, cluster.create("requests", PARTITIONS));
                double coldSeconds = cluster.scale().seconds(30);
                Timing.sleep(coldSeconds);
                double cold = acknowledgements.count() / coldSeconds;
                var load = new SteadyLoad(cluster, acknowledgements::count);
                load.warmUp(130);
                Map<String, Double> figures = load.measure("requests");
                figures.put("cold_requests_per_s", cold);
                return figures;
            }
        }
    },
    /** Every replica syncs before it acknowledges. */
    SYNCED {
        @Override
        public Map<String, Double> run(ClusterUnderTest cluster) throws Exception {
            try (var threads = new ClientThreads()) {
                List<TopicPartition> partitions = cluster.create("synced", PARTITIONS, Map.of("flush.messages", "1"));
                var load = new SteadyLoad(cluster, begin(cluster, threads, partitions)::count);
                load.warmUp(10);
                return load.measure("synced");
            }
        }
    };

    private static final int PARTITIONS = 6;
    private static final int OUTSTANDING = 32;
    private static final int VALUE_BYTES = 100;

    private static Acknowledgements begin(
            ClusterUnderTest cluster, ClientThreads threads, List<TopicPartition> partitions) {
        var acknowledgements = new Acknowledgements();
        threads.addReader(cluster, partitions);
        for (TopicPartition partition : partitions) {
            var producer = cluster.producer(Map.of("batch.size", 0, "linger.ms", 0));
            var record = new ProducerRecord<byte[], byte[]>(
                    partition.topic(), partition.partition(), null, new byte[VALUE_BYTES]);
            var window = new Semaphore(OUTSTANDING);
            threads.add(producer, () -> {
                window.acquire();
                producer.send(record, (where, failure) -> {
                    acknowledgements.onCompletion(where, failure);
                    window.release();
                });
            });
        }
        return acknowledgements;
    }
}
