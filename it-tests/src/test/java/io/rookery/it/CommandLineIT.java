package io.rookery.it;

import static io.rookery.it.harness.Patience.waitFor;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.rookery.it.harness.Child;
import io.rookery.it.harness.Children;
import io.rookery.it.harness.Ports;
import java.io.IOException;
import java.nio.file.Path;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.CleanupMode;
import org.junit.jupiter.api.io.TempDir;

/** The client commands, against one {@code rookery cluster}. */
class CommandLineIT {
    private static Children children;
    private static String address;

    @BeforeAll
    static void startCluster(@TempDir(cleanup = CleanupMode.ON_SUCCESS) Path folder) throws IOException {
        children = new Children(folder);
        int port = Ports.free(3);
        address = Ports.HOST + ":" + port;
        children.rookery("cluster", "--port", String.valueOf(port)).awaitOutput(address);
    }

    @AfterAll
    static void stopCluster() {
        children.close();
    }

    @Test
    void aTopicIsCreatedListedDescribedAndDeleted() throws IOException {
        assertThat(client("topic create orders --partitions 2").result()).isEqualTo("Created topic orders.\n");

        assertThat(client("topic list").result())
                .containsPattern("NAME +PARTITIONS  REPLICAS\n")
                .containsPattern("orders +2 +3\n");
        assertThat(client("topic describe orders").result())
                .matches("PARTITION  LEADER  REPLICAS  IN-SYNC\n([01] {10}\\d {7}\\d,\\d,\\d {5}\\d,\\d,\\d\n){2}");
        assertThat(client("topic create orders").complaint()).contains("orders", "exists");
        assertThat(client("topic delete orders").result()).isEqualTo("Deleted topic orders.\n");
        assertThat(client("consume orders").complaint()).contains("orders", "no such topic");
    }

    @Test
    void recordsComeBackByteForByte() throws IOException {
        byte[] lines = {'a', '\n', '\n', 0x1b, (byte) 0xff, 0, '\n'};

        assertThat(client("produce bytes").feed(lines).result()).isEmpty();
        Child consumer = client("consume bytes --from-beginning --max-messages 3");

        assertThat(consumer.exitCode()).isZero();
        assertThat(consumer.outputBytes()).isEqualTo(lines);
        assertThat(consumer.errors()).isEmpty();
    }

    @Test
    void aGroupCommitsWhatWasPrintedAndNotWhatWasOnlyFetched() throws IOException {
        client("produce jobs").feed("a\nb\nc\nd\ne\n".getBytes(UTF_8)).result();
        String consume = "consume jobs --group workers --from-beginning";

        assertThat(client(consume + " --max-messages 2").result()).isEqualTo("a\nb\n");

        Child interrupted = client(consume);
        interrupted.awaitOutput("e\n");
        interrupted.stop();
        assertThat(interrupted.output()).isEqualTo("c\nd\ne\n");
        assertThat(interrupted.errors()).isEmpty();

        client("produce jobs").feed("f\n".getBytes(UTF_8)).result();
        assertThat(client(consume + " --max-messages 1").result()).isEqualTo("f\n");
    }

    @Test
    void produceFailsIfARecordIsRefused() throws IOException {
        client("topic create small --config max.message.bytes=20000").result();

        Child producer = client("produce small").feed(("fits\n" + "x".repeat(30_000) + "\n").getBytes(UTF_8));

        assertThat(producer.complaint()).contains("line 2", "lines written: 1");
    }

    @Test
    void consumeStartsAtTheEndAndStopsQuietlyOnASignal() throws IOException {
        client("produce live").feed("old\n".getBytes(UTF_8)).result();
        Child consumer = client("consume live");

        waitFor("a new record").pollInSameThread().until(() -> {
            client("produce live").feed("new\n".getBytes(UTF_8)).result();
            return !consumer.output().isEmpty();
        });
        consumer.stop();

        assertThat(consumer.output().lines()).containsOnly("new");
        assertThat(consumer.errors()).isEmpty();
    }

    @Test
    void consumeStopsQuietlyWhenItsReaderHasHadEnough() throws IOException {
        client("produce many")
                .feed("a line of some length\n".repeat(50_000).getBytes(UTF_8))
                .result();

        Child pipeline = children.start(
                "pipeline",
                "bash",
                "-o",
                "pipefail",
                "-c",
                "\"$0\" consume many --from-beginning --bootstrap-server \"$1\" | head -n 1",
                Children.LAUNCHER.toString(),
                address);

        assertThat(pipeline.result()).isEqualTo("a line of some length\n");
        assertThat(pipeline.errors()).isEmpty();
    }

    @Test
    void anUnreachableClusterIsReportedWithItsAddress() throws IOException {
        String nowhere = Ports.HOST + ":" + Ports.free(1);

        assertThat(children.rookery("topic", "list", "--bootstrap-server", nowhere)
                        .complaint())
                .contains(nowhere);
    }

    private static Child client(String command) throws IOException {
        return children.rookery((command + " --bootstrap-server " + address).split(" "));
    }
}
