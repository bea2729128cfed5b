package io.rookery.benchmarks.workload;

import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.stream.Stream;
import org.apache.kafka.clients.consumer.KafkaConsumer;
import org.apache.kafka.clients.consumer.OffsetAndMetadata;
import org.apache.kafka.clients.producer.KafkaProducer;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.clients.producer.RecordMetadata;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.serialization.ByteArraySerializer;

/** The stock Java client, in the roles in which it meets a failover. */
record JavaClients(ClusterUnderTest cluster, List<TopicPartition> partitions) {
    /** The settings that docs/operate/failover.md advises. */
    private static final Map<String, Object> TUNED = Map.of(
            "linger.ms", 0,
            "request.timeout.ms", 1000,
            "socket.connection.setup.timeout.ms", 500,
            "socket.connection.setup.timeout.max.ms", 500,
            "retry.backoff.ms", 20,
            "retry.backoff.max.ms", 100,
            "reconnect.backoff.max.ms", 100);

    FailoverClient tunedProducer() {
        return new Writer(cluster.producer(TUNED), partitions);
    }

    FailoverClient defaultProducer() {
        Map<String, Object> settings =
                Map.of("bootstrap.servers", cluster.processes().bootstrap());
        return new Writer(
                new KafkaProducer<>(settings, new ByteArraySerializer(), new ByteArraySerializer()), partitions);
    }

    FailoverClient offsetCommitter() {
        return new OffsetCommitter(
                ids().map(id -> cluster.consumer(Map.of("group.id", id))).toList(), partitions);
    }

    FailoverClient transactionCommitter() {
        List<KafkaProducer<byte[], byte[]>> producers = ids().map(
                        id -> cluster.producer(Map.of("transactional.id", id, "linger.ms", 0)))
                .toList();
        producers.forEach(KafkaProducer::initTransactions);
        return new TransactionCommitter(producers, partitions);
    }

    /** Their hashes are consecutive, so each partition of a coordinator's topic gets one. */
    private Stream<String> ids() {
        return partitions.stream().map(TopicPartition::toString);
    }

    private record Writer(KafkaProducer<byte[], byte[]> producer, List<TopicPartition> partitions)
            implements FailoverClient {
        @Override
        public CompletableFuture<?> write(int partition) {
            var answer = new CompletableFuture<RecordMetadata>();
            producer.send(
                    new ProducerRecord<>(partitions.get(partition).topic(), partition, null, new byte[1]),
                    (where, failure) -> {
                        if (failure == null) {
                            answer.complete(where);
                        } else {
                            answer.completeExceptionally(failure);
                        }
                    });
            return answer;
        }

        @Override
        public void close() {
            producer.close(Duration.ZERO);
        }
    }

    private record OffsetCommitter(List<KafkaConsumer<byte[], byte[]>> consumers, List<TopicPartition> partitions)
            implements FailoverClient {
        @Override
        public CompletableFuture<?> write(int partition) {
            consumers.get(partition).commitSync(Map.of(partitions.get(partition), new OffsetAndMetadata(1)));
            return CompletableFuture.completedFuture(true);
        }

        @Override
        public void close() {
            consumers.forEach(KafkaConsumer::close);
        }
    }

    private record TransactionCommitter(List<KafkaProducer<byte[], byte[]>> producers, List<TopicPartition> partitions)
            implements FailoverClient {
        @Override
        public CompletableFuture<?> write(int partition) {
            TransactionWorkload.commitOne(producers.get(partition), List.of(partitions.get(partition)));
            return CompletableFuture.completedFuture(true);
        }

        @Override
        public void close() {
            producers.forEach(producer -> producer.close(Duration.ZERO));
        }
    }
}
