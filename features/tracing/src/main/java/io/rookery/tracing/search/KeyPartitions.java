package io.rookery.tracing.search;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.netty.buffer.Unpooled;
import io.rookery.protocol.records.KeyPartitioner;
import java.util.List;
import java.util.stream.Stream;
import java.util.zip.CRC32;

/** The partitions to which common producers send a key by default. */
final class KeyPartitions {
    private KeyPartitions() {}

    /** The Java producer's choice, and that of librdkafka, which takes a CRC-32. */
    static List<Integer> of(String key, int partitions) {
        byte[] bytes = key.getBytes(UTF_8);
        var crc = new CRC32();
        crc.update(bytes);
        return Stream.of(KeyPartitioner.partitionOf(Unpooled.wrappedBuffer(bytes), partitions), (int)
                        (crc.getValue() % partitions))
                .distinct()
                .toList();
    }
}
