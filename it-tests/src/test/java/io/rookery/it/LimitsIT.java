package io.rookery.it;

import static io.rookery.it.harness.Patience.waitFor;
import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import io.netty.buffer.ByteBuf;
import io.netty.buffer.Unpooled;
import io.rookery.it.harness.Child;
import io.rookery.it.harness.Children;
import io.rookery.it.harness.Ports;
import io.rookery.it.harness.RawConnection;
import io.rookery.it.harness.SteadyWriter;
import io.rookery.it.harness.ZooKeeperProcess;
import io.rookery.protocol.ErrorCode;
import io.rookery.protocol.Records;
import io.rookery.protocol.Uuid;
import io.rookery.protocol.message.ApiVersionsRequest;
import io.rookery.protocol.message.FindCoordinatorRequest;
import io.rookery.protocol.message.OffsetCommitRequest;
import io.rookery.protocol.message.ProduceRequest;
import io.rookery.protocol.message.ProduceResponse;
import io.rookery.runtime.ProcessLimits;
import java.io.IOException;
import java.net.SocketException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import org.apache.kafka.common.compress.Compression;
import org.apache.kafka.common.record.internal.MemoryRecords;
import org.apache.kafka.common.record.internal.SimpleRecord;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestInstance;
import org.junit.jupiter.api.io.CleanupMode;
import org.junit.jupiter.api.io.TempDir;

/** A broker with the launcher's heap and the default limits goes on serving a stock client whatever others send. */
@TestInstance(TestInstance.Lifecycle.PER_CLASS)
class LimitsIT {
    private static final String TOPIC = "steady";
    private static final int MEGABYTE = 1 << 20;

    private final int port = Ports.free(2);
    private final List<RawConnection> connections = new ArrayList<>();
    private Children children;
    private Child broker;
    private SteadyWriter writer;

    @BeforeAll
    void start(@TempDir(cleanup = CleanupMode.ON_SUCCESS) Path folder) throws IOException {
        children = new Children(folder);
        ZooKeeperProcess zooKeeper = new ZooKeeperProcess(children, folder, port + 1).start();
        Files.writeString(folder.resolve("server.properties"), """
                broker.id=1
                listeners=PLAINTEXT://%s:%d
                log.dirs=logs
                zookeeper.connect=%s
                offsets.topic.replication.factor=1
                offsets.topic.num.partitions=1
                """.formatted(Ports.HOST, port, zooKeeper.address()));
        broker = children.rookery("broker", "server.properties");
        writer = new SteadyWriter(Ports.HOST + ":" + port, TOPIC, 1);
        writer.awaitProgress();
    }

    @AfterEach
    void disconnect() throws IOException {
        for (RawConnection connection : connections) {
            connection.close();
        }
        connections.clear();
    }

    @AfterAll
    void stop() {
        writer.close();
        children.close();
    }

    @Test
    void fiftyRequestsThatAreOnlyAnnouncedLeaveTheMemoryToOthers() throws IOException {
        String before = broker.errors();
        for (int count = 0; count < 50; count++) {
            connect().announce(90 * MEGABYTE, 100);
        }

        assertOthersAreServed();
        assertThat(broker.errors().substring(before.length())).doesNotContain("rookery.max.receiving.bytes");
    }

    @Test
    void fiftyRequestsThatStallHalfwayLoseTheirMemoryToOthers() throws IOException {
        int refused = 0;
        for (int count = 0; count < 50; count++) {
            try {
                connect().announce(90 * MEGABYTE, 25 * MEGABYTE);
            } catch (SocketException hungUp) {
                refused++;
            }
        }

        assertOthersAreServed();
        assertThat(refused).isLessThan(50);
        waitFor("the reason").until(() -> broker.errors().contains("rookery.max.receiving.bytes"));
    }

    @Test
    void aRequestOverTheLimitIsRefusedOnItsSizeAlone() throws IOException {
        RawConnection connection = connect();

        connection.announce(100 * MEGABYTE + 1, 0);

        assertThat(connection.isHungUpOn()).isTrue();
        assertOthersAreServed();
    }

    @Test
    void aBatchThatInflatesToAGigabyteIsRefused() throws IOException {
        ProduceResponse.Partition answer =
                produce(connect(), zeros(Compression.zstd().build(), 1024, MEGABYTE));

        assertThat(answer.errorCode()).isEqualTo(ErrorCode.MESSAGE_TOO_LARGE);
        assertThat(answer.errorMessage()).contains("rookery.max.inflated.batch.bytes");
        assertOthersAreServed();
    }

    @Test
    void tenThousandConnectionsFit() throws IOException {
        assumeTrue(ProcessLimits.ofThisProcess().files() >= 20_000, "The limit on open files is too low.");

        for (int count = 0; count < 10_000; count++) {
            assertThat(connect().call(ApiVersionsRequest.builder().build(), 0).errorCode())
                    .isEqualTo(ErrorCode.NONE);
        }

        assertOthersAreServed();
    }

    @Test
    void aThousandGroupsFit() throws IOException {
        RawConnection connection = connect();
        connection.call(FindCoordinatorRequest.builder().key("first").build(), 1);
        waitFor("the coordinator").until(() -> commit(connection, "first") == ErrorCode.NONE);

        for (int count = 0; count < 1000; count++) {
            assertThat(commit(connection, "group-" + count)).isEqualTo(ErrorCode.NONE);
        }
    }

    /** Both a client that was there before, and a new one whose request is too large to arrive in one read. */
    private void assertOthersAreServed() throws IOException {
        writer.awaitProgress();
        assertThat(produce(connect(), zeros(Compression.NONE, 1, 1_000_000)).errorCode())
                .isEqualTo(ErrorCode.NONE);
    }

    private RawConnection connect() throws IOException {
        var connection = new RawConnection(port);
        connections.add(connection);
        return connection;
    }

    // The stock client compresses as it goes, so the test never holds the gigabyte.
    private static ByteBuf zeros(Compression compression, int count, int bytesEach) {
        var records = new SimpleRecord[count];
        Arrays.fill(records, new SimpleRecord(System.currentTimeMillis(), new byte[bytesEach]));
        return Unpooled.wrappedBuffer(
                MemoryRecords.withRecords(compression, records).buffer());
    }

    private static ProduceResponse.Partition produce(RawConnection connection, ByteBuf batch) throws IOException {
        var topic = new ProduceRequest.Topic(
                TOPIC, Uuid.ZERO, List.of(new ProduceRequest.Partition(0, new Records.InBuffer(batch))));
        return connection
                .call(new ProduceRequest(null, (short) -1, 60_000, List.of(topic)), 9)
                .responses()
                .get(0)
                .partitionResponses()
                .get(0);
    }

    private static ErrorCode commit(RawConnection connection, String group) throws IOException {
        var offsets = new OffsetCommitRequest.Topic(
                TOPIC,
                Uuid.ZERO,
                List.of(OffsetCommitRequest.Partition.builder()
                        .committedOffset(1)
                        .build()));
        return connection
                .call(
                        OffsetCommitRequest.builder()
                                .groupId(group)
                                .topics(List.of(offsets))
                                .build(),
                        8)
                .topics()
                .get(0)
                .partitions()
                .get(0)
                .errorCode();
    }
}
