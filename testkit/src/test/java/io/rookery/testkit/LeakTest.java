package io.rookery.testkit;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import com.sun.management.UnixOperatingSystemMXBean;
import io.netty.buffer.PoolArenaMetric;
import io.netty.buffer.PooledByteBufAllocator;
import io.netty.buffer.UnpooledByteBufAllocator;
import java.lang.management.ManagementFactory;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Set;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

class LeakTest {
    private static final int ROUNDS = 50;

    private final RookeryCluster.Builder builder = RookeryCluster.builder().topic("orders", 1);

    @Test
    void fiftyStartsAndStopsLeaveNothingBehind() throws Exception {
        // The JVM keeps the jars and the devices that it opens on first use.
        useCluster(0);
        Holdings before = Holdings.now();

        for (int round = 0; round < ROUNDS; round++) {
            useCluster(round);
        }

        before.assertNothingAdded();
    }

    @Test
    void aRefusedTopicLeavesNothingBehind() throws Exception {
        useCluster(0);
        Holdings before = Holdings.now();

        assertThatThrownBy(builder.topic("two words", 1)::start)
                .isInstanceOf(IllegalArgumentException.class)
                .hasMessageContaining("two words");

        before.assertNothingAdded();
    }

    private void useCluster(int round) throws Exception {
        try (var cluster = builder.brokers(round % 10 == 0 ? 3 : 1).start()) {
            var clients = new Clients(cluster.bootstrapServers());
            clients.produce("orders", "value");
            if (round % 10 == 0) {
                clients.consumeAsGroup("orders", 1);
                cluster.killBroker(1);
                cluster.restartBroker(1);
            }
            if (round % 5 == 0) {
                cluster.killBroker(1);
            }
        }
    }

    private record Holdings(Set<Thread> threads, long openFiles, List<String> folders, int beans) {
        static Holdings now() {
            var system = (UnixOperatingSystemMXBean) ManagementFactory.getOperatingSystemMXBean();
            return new Holdings(
                    Thread.getAllStackTraces().keySet(),
                    system.getOpenFileDescriptorCount(),
                    List.of(Path.of(System.getProperty("java.io.tmpdir"))
                            .toFile()
                            .list((parent, name) -> name.startsWith("rookery-"))),
                    ManagementFactory.getPlatformMBeanServer().getMBeanCount());
        }

        void assertNothingAdded() {
            await().atMost(Duration.ofSeconds(30)).pollInSameThread().untilAsserted(() -> {
                Holdings after = now();
                assertThat(after.threads).isSubsetOf(threads);
                assertThat(after.openFiles).as("open files").isLessThanOrEqualTo(openFiles);
                assertThat(after.folders).containsExactlyInAnyOrderElementsOf(folders);
                assertThat(after.beans).as("JMX beans").isLessThanOrEqualTo(beans);
                assertThat(pooledBuffers()).as("pooled buffers").isZero();
                assertThat(UnpooledByteBufAllocator.DEFAULT.metric().usedDirectMemory())
                        .as("unpooled direct bytes")
                        .isZero();
            });
        }

        private static long pooledBuffers() {
            var pool = PooledByteBufAllocator.DEFAULT.metric();
            return Stream.concat(pool.directArenas().stream(), pool.heapArenas().stream())
                    .mapToLong(PoolArenaMetric::numActiveAllocations)
                    .sum();
        }
    }
}
