package io.rookery.protocol.records;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.netty.buffer.ByteBuf;
import io.netty.buffer.Unpooled;
import org.jspecify.annotations.Nullable;

/** A header for a {@link BatchBuilder}, which copies the readable bytes and leaves them as they are. */
public record RecordHeader(ByteBuf name, @Nullable ByteBuf value) {
    public static RecordHeader of(String name, String value) {
        return new RecordHeader(
                Unpooled.wrappedBuffer(name.getBytes(UTF_8)), Unpooled.wrappedBuffer(value.getBytes(UTF_8)));
    }
}
