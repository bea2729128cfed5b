package io.rookery.benchmarks.workload;

import java.util.Map;
import java.util.concurrent.locks.LockSupport;
import org.apache.kafka.clients.producer.ProducerRecord;

/** Sends at a steady rate. A record bears the time at which its send was due, so a stalled producer hides nothing. */
record PacedWriter(ClusterUnderTest cluster, int perSecond, int lingerMillis, double warmUpSeconds, double seconds) {
    interface Source {
        ProducerRecord<byte[], byte[]> record(int index, long atMicros);
    }

    /** If the sending begins now. */
    long endOfWarmUpMicros() {
        return Lateness.nowMicros() + Math.round(1e6 * cluster.scale().seconds(warmUpSeconds));
    }

    /** Returns the number of records, warm-up included. */
    int send(Source records) {
        int count = (int) (perSecond
                * (cluster.scale().seconds(warmUpSeconds) + cluster.scale().seconds(seconds)));
        try (var producer = cluster.producer(
                Map.of("batch.size", lingerMillis == 0 ? 16_384 : 262_144, "linger.ms", lingerMillis))) {
            long began = Lateness.nowMicros();
            ClusterUnderTest.write(producer, count, index -> {
                long atMicros = began + index * 1_000_000L / perSecond;
                for (long left = atMicros - Lateness.nowMicros(); left > 0; left = atMicros - Lateness.nowMicros()) {
                    // Waking for each of many records would take the brokers' CPU.
                    LockSupport.parkNanos(1000 * Math.max(left, lingerMillis * 100L));
                }
                return records.record(index, atMicros);
            });
        }
        return count;
    }
}
