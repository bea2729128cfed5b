package io.rookery.protocol.records;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.netty.buffer.ByteBuf;
import io.netty.buffer.Unpooled;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** One header of a record. A {@link BatchBuilder} copies the readable bytes, and leaves them as they are. */
public record RecordHeader(ByteBuf name, @Nullable ByteBuf value) {
    /** Copies of the headers of the record that the cursor is at, in their order. */
    public static List<RecordHeader> allOf(RecordCursor record) {
        List<RecordHeader> headers = new ArrayList<>();
        record.forEachHeader(header -> headers.add(new RecordHeader(
                Unpooled.copiedBuffer(header.name),
                header.value == null ? null : Unpooled.copiedBuffer(header.value))));
        return headers;
    }

    public static RecordHeader of(String name, String value) {
        return new RecordHeader(
                Unpooled.wrappedBuffer(name.getBytes(UTF_8)), Unpooled.wrappedBuffer(value.getBytes(UTF_8)));
    }
}
