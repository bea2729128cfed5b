package io.rookery.it;

import io.rookery.it.harness.Patience;
import java.util.List;
import java.util.Map;
import org.apache.kafka.clients.consumer.ConsumerRecords;
import org.apache.kafka.clients.consumer.KafkaConsumer;
import org.apache.kafka.clients.producer.KafkaProducer;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.serialization.StringDeserializer;
import org.apache.kafka.common.serialization.StringSerializer;

/** A consume-transform-produce application that runs until it is killed. Any error ends it too. */
final class Copier {
    static final String ID = "copier";
    static final String INPUT = "input";
    static final String OUTPUT = "output";
    private static final int PARTITIONS = 3;
    private static final int ABORT_EVERY = 7;

    private Copier() {}

    /** The one argument is the bootstrap servers. */
    public static void main(String[] arguments) {
        Map<String, Object> writing = Map.of("bootstrap.servers", arguments[0], "transactional.id", ID);
        Map<String, Object> reading = Map.of(
                "bootstrap.servers",
                arguments[0],
                "group.id",
                ID,
                "group.instance.id",
                ID,
                "auto.offset.reset",
                "earliest",
                "enable.auto.commit",
                false,
                "max.poll.records",
                PARTITIONS,
                "max.partition.fetch.bytes",
                1);
        try (var producer = new KafkaProducer<>(writing, new StringSerializer(), new StringSerializer());
                var consumer = new KafkaConsumer<>(reading, new StringDeserializer(), new StringDeserializer())) {
            producer.initTransactions();
            consumer.subscribe(List.of(INPUT));
            for (int round = 1; ; round++) {
                ConsumerRecords<String, String> records = consumer.poll(Patience.LIMIT);
                if (round % ABORT_EVERY == 0) {
                    copy(records, consumer, producer);
                    producer.flush();
                    producer.abortTransaction();
                }
                copy(records, consumer, producer);
                producer.commitTransaction();
            }
        }
    }

    static String transform(int partition, long offset) {
        return partition + "@" + offset;
    }

    private static void copy(
            ConsumerRecords<String, String> records,
            KafkaConsumer<String, String> consumer,
            KafkaProducer<String, String> producer) {
        producer.beginTransaction();
        records.forEach(record -> producer.send(new ProducerRecord<>(
                OUTPUT, (int) (record.offset() % PARTITIONS), "", transform(record.partition(), record.offset()))));
        producer.sendOffsetsToTransaction(records.nextOffsets(), consumer.groupMetadata());
    }
}
