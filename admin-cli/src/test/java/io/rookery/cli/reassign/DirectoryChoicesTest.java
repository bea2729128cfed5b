package io.rookery.cli.reassign;

import static org.assertj.core.api.Assertions.assertThat;

import io.rookery.broker.embedded.LocalCluster;
import io.rookery.cli.Cli;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;

@Timeout(120)
class DirectoryChoicesTest {
    @TempDir
    private Path folder;

    @Test
    void aPlanPutsReplicasIntoItsDirectories() throws IOException {
        try (var cluster = LocalCluster.start(
                folder.resolve("cluster"),
                2,
                LocalCluster.FREE_PORTS,
                id -> Map.of("log.dirs", folder.resolve(id + "a") + "," + folder.resolve(id + "b")))) {
            Cli cli = Cli.with("--bootstrap-server", cluster.bootstrapServers());
            cli.createTopic("orders --replication-factor 1");
            cli.fed("kept\n").ok("produce orders");

            assertThat(cli.run(start(2, "1a")).complaint())
                    .contains("Broker 2 has no working log directory", "Nothing was reassigned");
            for (String directory : new String[] {"1a", "1b", "2b", "1a"}) {
                cli.ok(start(Integer.parseInt(directory.substring(0, 1)), directory));

                assertThat(folder.resolve(directory).resolve("orders-0")).isDirectory();
            }
            assertThat(cli.ok("consume orders --until-end")).isEqualTo("kept\n");
        }
    }

    private String start(int broker, String directory) throws IOException {
        return "reassign start --wait --plan "
                + Files.writeString(folder.resolve("plan.json"), """
                {"version":1,"partitions":[{"topic":"orders","partition":0,"replicas":[%d],"log_dirs":["%s"]}]}
                """.formatted(broker, folder.resolve(directory)));
    }
}
