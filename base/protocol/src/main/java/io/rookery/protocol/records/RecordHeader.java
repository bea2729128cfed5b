package io.rookery.protocol.records;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.netty.buffer.ByteBuf;
import io.netty.buffer.Unpooled;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** A header for a {@link BatchBuilder}, which copies the readable bytes and leaves them as they are. */
public record RecordHeader(ByteBuf name, @Nullable ByteBuf value) {
    /** Copies of the headers of the record that the cursor is at, in their order. */
    public static List<RecordHeader> allOf(RecordCursor record) {
        List<RecordHeader> headers = new ArrayList<>();
        record.visit(new KeyAndHeaderVisitor() {
            @Override
            public void key(ByteBuffer bytes, int index, int length) {}

            @Override
            public void header(ByteBuffer bytes, int nameIndex, int nameLength, int valueIndex, int valueLength) {
                headers.add(new RecordHeader(
                        Unpooled.copiedBuffer(bytes.slice(nameIndex, nameLength)),
                        valueLength < 0 ? null : Unpooled.copiedBuffer(bytes.slice(valueIndex, valueLength))));
            }
        });
        return headers;
    }

    public static RecordHeader of(String name, String value) {
        return new RecordHeader(
                Unpooled.wrappedBuffer(name.getBytes(UTF_8)), Unpooled.wrappedBuffer(value.getBytes(UTF_8)));
    }
}
