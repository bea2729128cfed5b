package io.rookery.protocol.records;

import com.github.luben.zstd.Zstd;
import io.netty.buffer.ByteBuf;
import io.netty.buffer.ByteBufOutputStream;
import io.netty.buffer.ByteBufUtil;
import io.netty.buffer.Unpooled;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.ByteBuffer;
import java.util.Random;
import java.util.stream.Stream;
import java.util.zip.CRC32;
import net.jpountz.lz4.LZ4FrameOutputStream;
import net.jpountz.lz4.LZ4FrameOutputStream.FLG.Bits;
import net.jpountz.xxhash.XXHashFactory;
import org.apache.kafka.common.header.Header;
import org.apache.kafka.common.header.internals.RecordHeader;
import org.apache.kafka.common.record.MemoryRecords;
import org.apache.kafka.common.record.TimestampType;
import org.xerial.snappy.Snappy;

/** What a faulty producer might send: batches in every framing, damaged in one layer, under good checksums. */
final class OddBatches {
    private static final int[] TELLING_BYTES = {0, 1, 2, 3, 0x7f, 0x80, 0xff};

    private final Random random;
    private final byte magic;
    private final Codec codec;

    OddBatches(long seed, int magic, Codec codec) {
        this.random = new Random(seed);
        this.magic = (byte) magic;
        this.codec = codec;
    }

    ByteBuf next() throws IOException {
        int layer = random.nextInt(6);
        ByteBuf plain = plain();
        int headerBytes = magic == RecordBatch.MAGIC ? RecordBatch.HEADER_BYTES : 0;
        ByteBuf records = plain.copy(headerBytes, plain.readableBytes() - headerBytes);
        if (layer <= 1 || (codec == Codec.NONE && layer <= 4)) {
            records = magic == RecordBatch.MAGIC ? damaged(records) : withDamagedMessage(records);
        }
        ByteBuf packed = layer == 2 ? inTwoStreams(records) : packed(records);
        if (codec != Codec.NONE && (layer == 3 || layer == 4)) {
            packed = damaged(packed);
        }
        if (random.nextInt(10) == 0) {
            packed = withEmptyBlock(packed);
        }
        if (codec == Codec.LZ4 && packed.isReadable(15) && random.nextInt(4) > 0) {
            resealLz4Header(packed);
        }
        return magic == RecordBatch.MAGIC ? batch(plain, packed, layer == 5) : wrapped(packed, layer == 5);
    }

    private ByteBuf plain() {
        try (var builder = MemoryRecords.builder(
                ByteBuffer.allocate(1024),
                magic,
                org.apache.kafka.common.compress.Compression.NONE,
                TimestampType.CREATE_TIME,
                0)) {
            for (int left = random.nextInt(1, 4); left > 0; left--) {
                Header[] headers = Stream.generate(() -> new RecordHeader("h", field()))
                        .limit(magic == RecordBatch.MAGIC ? random.nextInt(3) : 0)
                        .toArray(Header[]::new);
                builder.append(TestBatches.TIMESTAMP + random.nextInt(100), field(), field(), headers);
            }
            return Unpooled.copiedBuffer(builder.build().buffer());
        }
    }

    private byte[] field() {
        return random.nextInt(3) == 0 ? null : new byte[random.nextInt(20)];
    }

    private ByteBuf packed(ByteBuf records) throws IOException {
        byte[] bytes = ByteBufUtil.getBytes(records);
        if (codec == Codec.SNAPPY && random.nextInt(4) == 0) {
            return Unpooled.copiedBuffer(Snappy.compress(bytes));
        }
        if (codec == Codec.ZSTD && random.nextBoolean()) {
            return Unpooled.copiedBuffer(Zstd.compress(bytes));
        }
        ByteBuf packed = Unpooled.buffer();
        try (OutputStream out = deflater(new ByteBufOutputStream(packed), bytes.length)) {
            int split = random.nextInt(bytes.length + 1);
            out.write(bytes, 0, split);
            out.flush();
            out.write(bytes, split, bytes.length - split);
        }
        return packed;
    }

    private OutputStream deflater(OutputStream target, int size) throws IOException {
        if (codec != Codec.LZ4) {
            return CodecStreams.deflate(Compression.of(codec), target);
        }
        Bits[] options = Stream.of(
                        Bits.BLOCK_INDEPENDENCE, Bits.BLOCK_CHECKSUM, Bits.CONTENT_SIZE, Bits.CONTENT_CHECKSUM)
                .filter(option -> option == Bits.BLOCK_INDEPENDENCE || random.nextBoolean())
                .toArray(Bits[]::new);
        return new LZ4FrameOutputStream(target, LZ4FrameOutputStream.BLOCKSIZE.SIZE_64KB, size, options);
    }

    private ByteBuf inTwoStreams(ByteBuf records) throws IOException {
        int split = random.nextInt(3) == 0 ? records.readableBytes() : random.nextInt(records.readableBytes() + 1);
        ByteBuf first = packed(records.readSlice(split));
        ByteBuf second = packed(records);
        return Unpooled.buffer().writeBytes(first).writeBytes(random.nextBoolean() ? second : damaged(second));
    }

    /** Puts it behind the stream's header, where that has its usual size. */
    private ByteBuf withEmptyBlock(ByteBuf packed) {
        int at = Math.min(codec == Codec.LZ4 ? 7 : 16, packed.readableBytes());
        ByteBuf header = Unpooled.buffer().writeBytes(packed, 0, at);
        ByteBuf rest = packed.slice(at, packed.readableBytes() - at);
        return switch (codec) {
            case LZ4 -> header.writeIntLE(1).writeByte(0).writeBytes(rest);
            case SNAPPY -> header.writeInt(1).writeByte(0).writeBytes(rest);
            default -> packed;
        };
    }

    private ByteBuf damaged(ByteBuf bytes) {
        int size = bytes.readableBytes();
        if (size == 0) {
            return bytes;
        }
        // Headers and trailers are where readers differ.
        int at =
                switch (random.nextInt(3)) {
                    case 0 -> random.nextInt(Math.min(size, 20));
                    case 1 -> size - 1 - random.nextInt(Math.min(size, 10));
                    default -> random.nextInt(size);
                };
        int telling = TELLING_BYTES[random.nextInt(TELLING_BYTES.length)];
        ByteBuf copy = Unpooled.buffer().writeBytes(bytes.slice());
        return switch (random.nextInt(7)) {
            case 0 -> copy.writerIndex(at);
            case 1 -> copy.writeByte(telling).writeZero(random.nextInt(6));
            case 2 -> copy.writerIndex(at).writeByte(telling).writeBytes(bytes, at, size - at);
            case 3, 4 -> copy.setByte(at, telling);
            default -> copy.setByte(at, copy.getByte(at) ^ (1 << random.nextInt(Byte.SIZE)));
        };
    }

    private static void resealLz4Header(ByteBuf frame) {
        int length = (frame.getByte(4) & 0x08) == 0 ? 2 : 10;
        int hash = XXHashFactory.safeInstance().hash32().hash(ByteBufUtil.getBytes(frame, 4, length), 0, length, 0);
        frame.setByte(4 + length, hash >> Byte.SIZE);
    }

    private ByteBuf batch(ByteBuf plain, ByteBuf packed, boolean damagesHeader) {
        ByteBuf batch = Unpooled.buffer()
                .writeBytes(plain, 0, RecordBatch.HEADER_BYTES)
                .setShort(RecordBatch.ATTRIBUTES_AT, codec.id())
                .writeBytes(packed);
        if (damagesHeader) {
            int at = random.nextInt(RecordBatch.ATTRIBUTES_AT, RecordBatch.HEADER_BYTES);
            batch.setByte(at, batch.getByte(at) ^ (1 << random.nextInt(Byte.SIZE)));
        }
        return BatchValidatorTest.resealed(batch);
    }

    private ByteBuf wrapped(ByteBuf packed, boolean damagesWrapper) {
        if (codec == Codec.NONE) {
            return packed;
        }
        ByteBuf wrapper = Unpooled.buffer();
        LegacyMessage.write(wrapper, magic, 0, codec.id(), TestBatches.TIMESTAMP, null, packed);
        return damagesWrapper ? withDamagedMessage(wrapper) : wrapper;
    }

    /** Damages what follows the format byte of the first message. */
    private ByteBuf withDamagedMessage(ByteBuf messages) {
        int size = RecordBatch.first(messages).sizeInBytes();
        int bodyAt = RecordBatch.MAGIC_AT + 1;
        ByteBuf body = Unpooled.buffer().writeByte(magic).writeBytes(damaged(messages.slice(bodyAt, size - bodyAt)));
        var checksum = new CRC32();
        checksum.update(body.nioBuffer());
        return Unpooled.buffer()
                .writeLong(0)
                .writeInt(Integer.BYTES + body.readableBytes())
                .writeInt((int) checksum.getValue())
                .writeBytes(body)
                .writeBytes(messages, size, messages.readableBytes() - size);
    }
}
