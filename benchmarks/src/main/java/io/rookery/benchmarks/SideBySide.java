package io.rookery.benchmarks;

import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import org.apache.kafka.clients.producer.KafkaProducer;
import org.apache.kafka.clients.producer.ProducerRecord;

/**
 * Sends small requests to several clusters in short turns. The machine's drift then falls on all alike, so that a
 * difference of a few percent shows.
 */
public final class SideBySide {
    static final String TOPIC = "side-by-side";

    // One on each broker, so that a request holds one record.
    private static final int PARTITIONS = 3;
    private static final int REQUESTS_PER_TURN = 6000;
    private static final int WARM_UP_TURNS = 60;
    private static final int TURNS = 100;

    private SideBySide() {}

    /** The arguments are the clusters' bootstrap addresses. */
    public static void main(String[] addresses) throws Exception {
        List<KafkaProducer<byte[], byte[]>> producers = new ArrayList<>();
        for (String address : addresses) {
            try (var cluster = new ClusterUnderTest(address)) {
                cluster.create(TOPIC, PARTITIONS);
                producers.add(cluster.producer(Map.of("batch.size", 0, "linger.ms", 0)));
            }
        }
        secondsForEach(producers, WARM_UP_TURNS);
        double[] seconds = secondsForEach(producers, TURNS);
        for (int index = 0; index < addresses.length; index++) {
            System.out.printf(Locale.ROOT, "%s %.0f%n", addresses[index], TURNS * REQUESTS_PER_TURN / seconds[index]);
        }
        producers.forEach(KafkaProducer::close);
    }

    private static double[] secondsForEach(List<KafkaProducer<byte[], byte[]>> producers, int turns) {
        double[] seconds = new double[producers.size()];
        byte[] value = new byte[100];
        for (int turn = 0; turn < turns * seconds.length; turn++) {
            int whose = turn % seconds.length;
            long began = System.nanoTime();
            ClusterUnderTest.write(
                    producers.get(whose),
                    REQUESTS_PER_TURN,
                    index -> new ProducerRecord<>(TOPIC, index % PARTITIONS, null, value));
            seconds[whose] += Timing.secondsSince(began);
        }
        return seconds;
    }
}
