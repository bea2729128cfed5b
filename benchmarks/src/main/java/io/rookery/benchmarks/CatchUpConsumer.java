package io.rookery.benchmarks;

import java.io.BufferedReader;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.locks.LockSupport;
import org.apache.kafka.clients.consumer.KafkaConsumer;
import org.apache.kafka.common.TopicPartition;

/** A consumer of old records in a JVM of its own, so that its collections do not stop the one that measures. */
final class CatchUpConsumer implements AutoCloseable {
    static final int TURN_SECONDS = 1;

    private static final double MEGABYTES_PER_SECOND = 50;
    private static final int WARM_UP_RECORDS = 10_000;
    private static final int WARM_UP_PASSES = Integer.getInteger("reader.passes", 200);

    private final Process process;
    private final BufferedReader answers;

    /** Returns once the reader's code is compiled. */
    CatchUpConsumer(ClusterUnderTest cluster, TopicPartition partition) throws IOException {
        List<String> command = new ArrayList<>();
        String cores = System.getProperty("reader.cores");
        if (cores != null) {
            // Stands for another machine: any busy process on the brokers' cores delays the writer.
            command.addAll(List.of("taskset", "--cpu-list", cores));
        }
        command.addAll(List.of(
                Path.of(System.getProperty("java.home"), "bin", "java").toString(),
                "-XX:+UseSerialGC",
                "-Xmx256m",
                "-cp",
                System.getProperty("java.class.path")));
        command.add("-Dreader.passes=" + WARM_UP_PASSES);
        command.addAll(cluster.javaOptions());
        command.addAll(List.of(CatchUpConsumer.class.getName(), cluster.bootstrap(), partition.topic()));
        process = new ProcessBuilder(command)
                .redirectError(ProcessBuilder.Redirect.INHERIT)
                .start();
        answers = process.inputReader();
        awaitMegabytes();
    }

    /** The reader goes on from where it was, for one turn. */
    void beginTurn() throws IOException {
        process.getOutputStream().write('\n');
        process.getOutputStream().flush();
    }

    /** What it read in the turn. */
    double awaitMegabytes() throws IOException {
        String answer = answers.readLine();
        if (answer == null) {
            throw new IOException("The reader has ended");
        }
        return Double.parseDouble(answer);
    }

    @Override
    public void close() {
        process.destroy();
    }

    /** Reads for a turn whenever a byte comes in, and then prints the megabytes. */
    public static void main(String[] arguments) throws IOException {
        try (var cluster = new ClusterUnderTest(arguments[0]);
                var consumer = cluster.consumer(Map.of())) {
            var partition = new TopicPartition(arguments[1], 0);
            consumer.assign(List.of(partition));
            warmUp(consumer, partition);
            System.out.println(0);
            while (System.in.read() >= 0) {
                System.out.println(readForATurn(consumer, MEGABYTES_PER_SECOND * cluster.scale()));
            }
        }
    }

    // The same records each time, so that the rest stay on the disk.
    private static void warmUp(KafkaConsumer<byte[], byte[]> consumer, TopicPartition partition) {
        for (int pass = 0; pass < WARM_UP_PASSES; pass++) {
            consumer.seek(partition, 0);
            while (consumer.position(partition) < WARM_UP_RECORDS) {
                consumer.poll(Duration.ofMillis(100));
            }
        }
    }

    private static double readForATurn(KafkaConsumer<byte[], byte[]> consumer, double megabytesPerSecond) {
        long began = System.nanoTime();
        double megabytes = 0;
        while (Timing.secondsSince(began) < TURN_SECONDS) {
            megabytes += consumer.poll(Duration.ofMillis(100)).count() * (LongLogWorkload.RECORD_BYTES / 1e6);
            LockSupport.parkNanos((long) (1e9 * (megabytes / megabytesPerSecond - Timing.secondsSince(began))));
        }
        return megabytes;
    }
}
