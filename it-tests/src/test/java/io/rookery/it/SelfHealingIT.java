package io.rookery.it;

import static io.rookery.it.harness.ProcessCluster.BROKERS;
import static io.rookery.it.harness.ProcessCluster.SPARE;

import io.rookery.it.harness.Audit;
import io.rookery.it.harness.ProcessCluster;
import io.rookery.it.harness.SteadyWriter;
import java.io.IOException;
import java.io.RandomAccessFile;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.apache.kafka.clients.admin.NewTopic;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.CleanupMode;
import org.junit.jupiter.api.io.TempDir;

/** One broker dies for good and another's disk rots, under a steady writer, and nobody gives a command. */
class SelfHealingIT {
    private static final String LEDGER = "ledger";
    private static final int ROTTING = 1;
    /** Partition 0 would be rebuilt from the rotten copy. Nothing but the scrubber reads the rotten copy of partition 3. */
    private static final Map<Integer, List<Integer>> REPLICAS = Map.of(
            0,
            List.of(SPARE, ROTTING, 2),
            1,
            List.of(2, SPARE, 3),
            2,
            List.of(3, ROTTING, SPARE),
            3,
            List.of(2, 3, ROTTING));

    @Test
    void everyPartitionReturnsToThreeGoodCopies(@TempDir(cleanup = CleanupMode.ON_SUCCESS) Path folder)
            throws Exception {
        try (var cluster = new ProcessCluster(folder)) {
            cluster.configure(id ->
                    "rookery.heal.after.ms=3000\nrookery.heal.min.free.percent=0\nrookery.scrub.interval.ms=10000\n");
            cluster.start();
            cluster.start(SPARE);
            cluster.waitFor("four brokers").until(() -> cluster.liveBrokers().size() == 4);
            cluster.admin()
                    .createTopics(List.of(new NewTopic(LEDGER, REPLICAS)))
                    .all()
                    .get();

            try (var writer = new SteadyWriter(cluster.bootstrapServers(), LEDGER, REPLICAS.size())) {
                List<Path> rotting = Stream.of(0, 3)
                        .map(index -> cluster.logDirectory(ROTTING).resolve(LEDGER + "-" + index))
                        .toList();
                for (Path log : rotting) {
                    cluster.waitFor("an old segment in " + log)
                            .until(() -> segments(log).size() > 2);
                }
                for (Path log : rotting) {
                    flipAByte(segments(log).get(0));
                }
                cluster.kill(SPARE);

                cluster.waitFor("three replicas of each partition on the brokers that are left")
                        .until(() -> cluster.isInSync(LEDGER)
                                && cluster.partitions(LEDGER).stream()
                                        .allMatch(partition ->
                                                partition.replicas().size() == BROKERS.size()));
                writer.awaitProgress();
                Audit.verify(cluster, LEDGER, writer.finish());
            }
            cluster.waitFor("the end of all healing")
                    .until(() -> cluster.rookery("heal status").result().startsWith("Nothing needs healing."));
        }
    }

    private static List<Path> segments(Path log) throws IOException {
        try (Stream<Path> files = Files.list(log)) {
            return files.filter(file -> file.toString().endsWith(".log"))
                    .sorted()
                    .toList();
        }
    }

    // The last byte of a segment is in its last batch's records, which the checksum covers.
    private static void flipAByte(Path segment) throws IOException {
        try (var file = new RandomAccessFile(segment.toFile(), "rw")) {
            file.seek(file.length() - 1);
            int old = file.read();
            file.seek(file.length() - 1);
            file.write(old ^ 0xff);
        }
    }
}
