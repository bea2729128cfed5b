package io.rookery.routing.delivery;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.netty.buffer.ByteBuf;
import io.netty.buffer.Unpooled;
import io.rookery.protocol.TopicPartition;
import io.rookery.protocol.records.RecordHeader;
import io.rookery.routing.definition.CopyHeaders;
import java.util.List;

/** Makes the {@link CopyHeaders} for the records of one partition. */
final class SourceHeaders {
    // The four names, two numbers and the lengths.
    private static final int BYTES_BESIDES_TOPIC = 150;

    private final RecordHeader topic;
    private final RecordHeader partition;
    private final ByteBuf offsetName = text(CopyHeaders.OFFSET);
    private final ByteBuf timestampName = text(CopyHeaders.TIMESTAMP);
    private final int maxBytes;

    SourceHeaders(TopicPartition source) {
        topic = RecordHeader.of(CopyHeaders.TOPIC, source.topic());
        partition = RecordHeader.of(CopyHeaders.PARTITION, Integer.toString(source.partition()));
        maxBytes = BYTES_BESIDES_TOPIC + source.topic().length();
    }

    int maxBytes() {
        return maxBytes;
    }

    void addTo(List<RecordHeader> headers, long offset, long timestamp) {
        headers.add(topic);
        headers.add(partition);
        headers.add(new RecordHeader(offsetName, text(Long.toString(offset))));
        headers.add(new RecordHeader(timestampName, text(Long.toString(timestamp))));
    }

    private static ByteBuf text(String text) {
        return Unpooled.wrappedBuffer(text.getBytes(UTF_8));
    }
}
