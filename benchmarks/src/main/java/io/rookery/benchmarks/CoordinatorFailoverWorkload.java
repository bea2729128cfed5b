package io.rookery.benchmarks;

import static java.util.Objects.requireNonNull;

import java.util.List;
import java.util.Map;
import org.apache.kafka.clients.consumer.OffsetAndMetadata;
import org.apache.kafka.common.TopicPartition;

/** The longest that a commit takes, among those in the seconds after its coordinator is killed. It leaves that broker dead. */
enum CoordinatorFailoverWorkload implements Workload {
    OF_GROUP {
        @Override
        public Map<String, Double> run(ClusterUnderTest cluster) throws Exception {
            var offsets = Map.of(cluster.create(NAME, 1).get(0), new OffsetAndMetadata(1));
            try (var consumer = cluster.consumer(Map.of("group.id", NAME))) {
                Runnable commit = () -> consumer.commitSync(offsets);
                longestSeconds(commit);
                cluster.kill(requireNonNull(cluster.admin()
                                .describeConsumerGroups(List.of(NAME))
                                .all()
                                .get()
                                .get(NAME))
                        .coordinator()
                        .id());
                return Map.of("offset_commit_after_kill_s", longestSeconds(commit));
            }
        }
    },
    OF_TRANSACTION {
        @Override
        public Map<String, Double> run(ClusterUnderTest cluster) throws Exception {
            List<TopicPartition> partitions = cluster.create(NAME, 3);
            try (var producer = cluster.producer(Map.of("transactional.id", NAME, "linger.ms", 0))) {
                producer.initTransactions();
                Runnable commit = () -> TransactionWorkload.commitOne(producer, partitions);
                longestSeconds(commit);
                cluster.kill(cluster.admin()
                        .describeTransactions(List.of(NAME))
                        .description(NAME)
                        .get()
                        .coordinatorId());
                return Map.of("transaction_commit_after_kill_s", longestSeconds(commit));
            }
        }
    };

    private static final String NAME = "coordinator-kill";
    private static final double WATCHED_SECONDS = 4;

    private static double longestSeconds(Runnable commit) {
        double longest = 0;
        for (long first = System.nanoTime(); Timing.secondsSince(first) < WATCHED_SECONDS; ) {
            long began = System.nanoTime();
            commit.run();
            longest = Math.max(longest, Timing.secondsSince(began));
        }
        return longest;
    }
}
