package io.rookery.benchmarks.workload;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import java.io.IOException;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;

/** A producer of librdkafka with its default settings, in a Python process that is told what to write. */
final class LibrdkafkaProducer implements FailoverClient {
    // A distribution's package installs the module only for its own Python, which need not be first on the PATH.
    private static final List<String> PYTHONS = List.of("python3", "/usr/bin/python3");
    private static final String SCRIPT = """
            import sys, threading
            from confluent_kafka import Producer
            producer = Producer({"bootstrap.servers": sys.argv[1]})
            def serve_callbacks():
                while True:
                    producer.poll(1)
            threading.Thread(target=serve_callbacks, daemon=True).start()
            for line in sys.stdin:
                number, partition = line.split()
                producer.produce(sys.argv[2], b"0", partition=int(partition),
                                 on_delivery=lambda error, _, number=number: print(number, error or "", flush=True))
            """;

    private final Process process;
    private final Map<String, CompletableFuture<Boolean>> answers = new ConcurrentHashMap<>();
    private long writes;

    private LibrdkafkaProducer(Process process) {
        this.process = process;
        new Thread(this::readAnswers).start();
    }

    /** Empty if no Python has confluent-kafka. */
    static Optional<FailoverClient> start(ClusterUnderTest cluster, String topic)
            throws IOException, InterruptedException {
        for (String python : PYTHONS) {
            if (cluster.workspace().succeeds("librdkafka", List.of("env", python, "-c", "import confluent_kafka"))) {
                var command = new ProcessBuilder(
                        python, "-c", SCRIPT, cluster.processes().bootstrap(), topic);
                return Optional.of(new LibrdkafkaProducer(cluster.workspace().startPiped("librdkafka", command)));
            }
        }
        System.out.println("        SKIPPED: librdkafka, since python3 has no module confluent_kafka.");
        return Optional.empty();
    }

    @Override
    public CompletableFuture<?> write(int partition) throws IOException {
        String number = String.valueOf(writes++);
        var answer = new CompletableFuture<Boolean>();
        answers.put(number, answer);
        process.getOutputStream().write((number + " " + partition + "\n").getBytes(UTF_8));
        process.getOutputStream().flush();
        return answer;
    }

    @Override
    public void close() {
        process.destroyForcibly();
    }

    private void readAnswers() {
        try (var lines = process.inputReader(UTF_8)) {
            for (String line = lines.readLine(); line != null; line = lines.readLine()) {
                String[] numberAndError = line.split(" ", 2);
                CompletableFuture<Boolean> answer = requireNonNull(answers.remove(numberAndError[0]));
                if (numberAndError[1].isEmpty()) {
                    answer.complete(true);
                } else {
                    answer.completeExceptionally(new IOException(numberAndError[1]));
                }
            }
        } catch (IOException closed) {
            // The process has ended, which the next write finds out.
        }
    }
}
