package io.rookery.console.scan;

import io.netty.buffer.ByteBuf;
import io.netty.buffer.ByteBufUtil;
import java.nio.ByteBuffer;
import java.nio.CharBuffer;
import java.nio.charset.StandardCharsets;
import java.util.HexFormat;
import org.jspecify.annotations.Nullable;

/**
 * A key, a value or a header's value, as text if it is UTF-8 without control characters, and otherwise in hexadecimal.
 *
 * @param size of the whole, in bytes
 * @param cut whether the data is only its start
 */
public record ShownBytes(int size, boolean hex, String data, boolean cut) {
    public static @Nullable ShownBytes of(@Nullable ByteBuf bytes, int maxBytes) {
        if (bytes == null) {
            return null;
        }
        int size = bytes.readableBytes();
        boolean cut = size > maxBytes;
        byte[] start = ByteBufUtil.getBytes(bytes, bytes.readerIndex(), Math.min(size, maxBytes));
        var text = CharBuffer.allocate(start.length);
        // A character that the cut has split is left out, and is no error.
        boolean isText = !StandardCharsets.UTF_8
                        .newDecoder()
                        .decode(ByteBuffer.wrap(start), text, !cut)
                        .isError()
                && text.flip().chars().noneMatch(ShownBytes::isControl);
        return new ShownBytes(
                size, !isText, isText ? text.toString() : HexFormat.of().formatHex(start), cut);
    }

    private static boolean isControl(int character) {
        return Character.isISOControl(character) && character != '\n' && character != '\r' && character != '\t';
    }
}
