package io.rookery.it.engines;

import io.rookery.it.harness.Child;
import io.rookery.it.harness.CommittedReader;
import io.rookery.it.harness.ProcessCluster;
import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.Future;
import java.util.stream.Stream;
import org.apache.kafka.clients.producer.KafkaProducer;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.serialization.StringSerializer;

/** A job of the engines folder that copies one topic to another, and the records that it has been given. */
final class CopyJob implements AutoCloseable {
    static final String INPUT = "input";
    static final String OUTPUT = "output";

    private static final int PARTITIONS = 3;
    private static final List<String> OPENED_PACKAGES =
            List.of("java.lang", "java.lang.invoke", "java.nio", "java.util", "java.util.concurrent", "sun.nio.ch");

    private final ProcessCluster cluster;
    private final String module;
    private final String mainClass;
    private final KafkaProducer<String, String> producer;
    private final List<String> input = new ArrayList<>();

    CopyJob(ProcessCluster cluster, String module, String mainClass) {
        this.cluster = cluster;
        this.module = module;
        this.mainClass = mainClass;
        cluster.createTopic(INPUT);
        cluster.createTopic(OUTPUT);
        Map<String, Object> settings = Map.of("bootstrap.servers", cluster.bootstrapServers());
        producer = new KafkaProducer<>(settings, new StringSerializer(), new StringSerializer());
    }

    Child start() throws IOException {
        Path target = Path.of("engines", module, "target").toAbsolutePath().normalize();
        String classPath =
                target.resolve("classes") + File.pathSeparator + Files.readString(target.resolve("class-path"));
        List<String> command = new ArrayList<>(List.of(
                "env",
                "SPARK_LOCAL_IP=127.0.0.1",
                Path.of(System.getProperty("java.home"), "bin", "java").toString(),
                "-Xmx1g",
                "-XX:+UseSerialGC",
                "-XX:TieredStopAtLevel=1",
                "-Djava.io.tmpdir=."));
        OPENED_PACKAGES.forEach(name -> command.add("--add-opens=java.base/" + name + "=ALL-UNNAMED"));
        command.addAll(List.of("-cp", classPath, mainClass, cluster.bootstrapServers(), INPUT, OUTPUT));
        return cluster.children().start(module, command.toArray(String[]::new));
    }

    /** Writes more records to the input, each with a value of its own. */
    void feed(int count) throws ExecutionException, InterruptedException {
        for (Future<?> sent : Stream.generate(this::sendNext).limit(count).toList()) {
            sent.get();
        }
    }

    List<String> input() {
        return List.copyOf(input);
    }

    CommittedReader readOutput() {
        return new CommittedReader(cluster.bootstrapServers(), OUTPUT);
    }

    @Override
    public void close() {
        producer.close();
    }

    private Future<?> sendNext() {
        String value = "record-" + input.size();
        input.add(value);
        return producer.send(new ProducerRecord<>(INPUT, input.size() % PARTITIONS, null, value));
    }
}
