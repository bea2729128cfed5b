package io.rookery.broker.storage;

import static io.rookery.simulator.SimulatedClient.ALL;
import static org.assertj.core.api.Assertions.assertThat;

import io.rookery.protocol.ErrorCode;
import io.rookery.protocol.TopicPartition;
import io.rookery.protocol.message.DescribeLogDirsRequest;
import io.rookery.protocol.message.DescribeLogDirsResponse;
import io.rookery.runtime.MemoryDisk;
import io.rookery.simulator.SimulatedClient;
import io.rookery.simulator.SimulatedCluster;
import io.rookery.simulator.StorageClient;
import java.util.List;
import org.junit.jupiter.api.Test;

class DescribeLogDirsTest {
    private final SimulatedCluster cluster =
            new SimulatedCluster(7).with("log.dirs", "/a,/b").start(1);
    private final SimulatedClient client = cluster.newClient();
    private final StorageClient storage = new StorageClient(cluster);
    private final TopicPartition orders = client.create("orders", List.of(1));
    private final TopicPartition refunds = client.create("refunds", List.of(1));

    @Test
    void allLogsOrTheNamedOnesAreListedWithTheSizeOfTheirBatches() {
        client.produce(1, orders, ALL, "x".repeat(1000));
        var named = List.of(
                new DescribeLogDirsRequest.Topic("refunds", List.of(0, 0, 7)),
                new DescribeLogDirsRequest.Topic("missing", List.of(0)));

        assertThat(storage.describe(1)).containsExactly("/a orders-0 size=1070 lag=0", "/b refunds-0 size=0 lag=0");
        assertThat(storage.describe(1, new DescribeLogDirsRequest(named, false)))
                .containsExactly("/b refunds-0 size=0 lag=0");
        assertThat(storage.describe(1, new DescribeLogDirsRequest(List.of(), false)))
                .isEmpty();
    }

    @Test
    void aDirectoryTellsItsRoomUntilItFails() {
        long usable = directory(1).usableBytes();
        client.produce(1, refunds, ALL, "x".repeat(1000));
        assertThat(directory(1).totalBytes()).isEqualTo(MemoryDisk.TOTAL_BYTES);
        assertThat(directory(1).usableBytes()).isEqualTo(usable - 1070);

        cluster.disk(1).failWhen((operation, path) -> path.startsWith("/b"));

        assertThat(directory(1))
                .isEqualTo(new DescribeLogDirsResponse.Directory(
                        ErrorCode.KAFKA_STORAGE_ERROR, "/b", List.of(), -1, -1, false, false));
        assertThat(storage.describe(1)).containsExactly("/a orders-0 size=0 lag=0", "/b KAFKA_STORAGE_ERROR");
    }

    private DescribeLogDirsResponse.Directory directory(int index) {
        return client.call(1, DescribeLogDirsRequest.DEFAULT).results().get(index);
    }
}
