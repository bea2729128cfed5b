package io.rookery.example.worker;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import org.apache.kafka.clients.consumer.AcknowledgeType;
import org.apache.kafka.clients.consumer.KafkaShareConsumer;
import org.apache.kafka.common.errors.InterruptException;
import org.apache.kafka.common.serialization.StringDeserializer;
import org.jspecify.annotations.Nullable;

/** Takes addresses from the queue {@code emails}, and writes a greeting for each into a folder. */
public record EmailWorker(String servers, Path outbox) implements Runnable {

    /** The arguments are the bootstrap servers and the folder. */
    public static void main(String[] arguments) {
        if (arguments.length != 2) {
            System.err.println("Give the bootstrap servers and a folder, as in: localhost:9092 outbox");
            System.exit(2);
        }
        new EmailWorker(arguments[0], Path.of(arguments[1])).run();
    }

    /** Works until the thread is interrupted. */
    @Override
    public void run() {
        Map<String, Object> settings =
                Map.of("bootstrap.servers", servers, "group.id", "emails", "share.acknowledgement.mode", "explicit");
        try (var worker = new KafkaShareConsumer<>(settings, new StringDeserializer(), new StringDeserializer())) {
            worker.subscribe(List.of("emails"));
            while (true) {
                for (var job : worker.poll(Duration.ofSeconds(1))) {
                    try {
                        send(job.value());
                        worker.acknowledge(job, AcknowledgeType.ACCEPT);
                    } catch (IOException passing) {
                        worker.acknowledge(job, AcknowledgeType.RELEASE); // again after its back-off
                    } catch (IllegalArgumentException hopeless) {
                        worker.acknowledge(job, AcknowledgeType.REJECT); // to the dead-letter topic
                    }
                }
            }
        } catch (InterruptException stopped) {
            // The jobs that it still holds go to other workers.
        }
    }

    /** A job can come twice, and then it only writes the same file again. */
    private void send(@Nullable String address) throws IOException {
        if (address == null || !address.matches("[\\w.+-]+@[\\w.-]+")) {
            throw new IllegalArgumentException("Not an address: " + address);
        }
        Files.writeString(outbox.resolve(address), "Welcome!\n");
    }
}
