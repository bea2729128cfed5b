package io.rookery.protocol.records;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.netty.buffer.Unpooled;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class KeyPartitionerTest {
    /** The partitions are those that kafka-clients 3.9.2 chooses. */
    @ParameterizedTest
    @CsvSource({
        "'', 645856",
        "'a', 100772",
        "'eu', 172018",
        "'ord', 763688",
        "'four', 629757",
        "'order-17', 314257",
        "'größe', 162320",
        "'customer-4711@example', 331700"
    })
    void aKeyGoesWhereTheJavaProducerSendsIt(String key, int partition) {
        assertThat(KeyPartitioner.partitionOf(Unpooled.copiedBuffer(key, UTF_8), 1_000_003))
                .isEqualTo(partition);
    }
}
