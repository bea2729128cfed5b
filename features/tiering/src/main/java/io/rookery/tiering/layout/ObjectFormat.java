package io.rookery.tiering.layout;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.netty.buffer.ByteBuf;
import io.netty.buffer.ByteBufUtil;
import io.netty.buffer.Unpooled;
import io.rookery.tiering.store.ObjectStoreException;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.function.Supplier;
import java.util.zip.CRC32C;

/** The kinds of metadata. Each is stored as four letters, a version, its content, and the CRC32C of all that. */
enum ObjectFormat {
    HEAD("RKHD"),
    PAGE("RKPG"),
    INDEX("RKIX");

    private static final byte VERSION = 1;
    private static final int FRAME_BYTES = 9;

    private final int magic;

    ObjectFormat(String letters) {
        magic = ByteBuffer.wrap(letters.getBytes(UTF_8)).getInt();
    }

    byte[] encode(Consumer<ByteBuf> content) {
        ByteBuf out = Unpooled.buffer().writeInt(magic).writeByte(VERSION);
        content.accept(out);
        return ByteBufUtil.getBytes(out.writeInt(checksum(out.nioBuffer())));
    }

    /** Leaves the buffer as it is. */
    <T> T decode(String key, ByteBuffer stored, Function<ByteBuf, T> content) {
        ByteBuf in = Unpooled.wrappedBuffer(stored);
        int end = in.readableBytes() - Integer.BYTES;
        if (in.readableBytes() < FRAME_BYTES
                || in.getInt(end) != checksum(in.nioBuffer(0, end))
                || in.readInt() != magic) {
            throw damaged(key);
        }
        byte version = in.readByte();
        if (version != VERSION) {
            throw new ObjectStoreException(
                    ObjectStoreException.Kind.UNREADABLE,
                    "%s has format version %d. Upgrade this broker to the release that wrote it."
                            .formatted(key, version));
        }
        try {
            return content.apply(in.writerIndex(end));
        } catch (IndexOutOfBoundsException | IllegalArgumentException malformed) {
            throw damaged(key);
        }
    }

    static ObjectStoreException damaged(String key) {
        return new ObjectStoreException(ObjectStoreException.Kind.UNREADABLE, "The object " + key + " is damaged.");
    }

    static int checksum(ByteBuffer bytes) {
        var checksum = new CRC32C();
        checksum.update(bytes);
        return (int) checksum.getValue();
    }

    static <T> void writeList(ByteBuf out, Collection<T> items, Consumer<T> item) {
        out.writeInt(items.size());
        items.forEach(item);
    }

    static <T> List<T> readList(ByteBuf in, Supplier<T> item) {
        List<T> items = new ArrayList<>();
        for (int left = in.readInt(); left > 0; left--) {
            items.add(item.get());
        }
        return List.copyOf(items);
    }

    static void writeText(ByteBuf out, String text) {
        byte[] bytes = text.getBytes(UTF_8);
        out.writeInt(bytes.length).writeBytes(bytes);
    }

    static String readText(ByteBuf in) {
        return in.readSlice(in.readInt()).toString(UTF_8);
    }
}
