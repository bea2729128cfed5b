package io.rookery.network.netty;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.netty.buffer.ByteBuf;
import io.netty.buffer.Unpooled;
import io.netty.buffer.UnpooledByteBufAllocator;
import io.rookery.network.Samples;
import io.rookery.protocol.MalformedMessageException;
import java.util.ArrayList;
import java.util.HexFormat;
import java.util.List;
import java.util.Random;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class FrameReaderTest {
    private final UnpooledByteBufAllocator allocator = new UnpooledByteBufAllocator(true);
    private final List<ByteBuf> frames = new ArrayList<>();
    private final FrameReader reader = new FrameReader(
            allocator, 100 << 20, MemoryBudget.unlimited().open(new ManualLoop(), evicted -> {}), frames::add);

    @AfterEach
    void nothingLeaks() {
        reader.close();
        frames.forEach(ByteBuf::release);
        assertThat(allocator.metric().usedDirectMemory()).isZero();
    }

    @ParameterizedTest
    @ValueSource(booleans = {true, false})
    void framesSurviveAnySplit(boolean intoOwnBuffers) {
        var random = new Random(1);
        List<ByteBuf> sent = Stream.generate(() -> Samples.bytes(random.nextInt(1, 2 << random.nextInt(15))))
                .limit(300)
                .toList();
        ByteBuf stream = Unpooled.buffer();
        sent.forEach(frame -> stream.writeBytes(Samples.prefixed(frame)));

        while (stream.isReadable()) {
            ByteBuf chunk =
                    stream.readSlice(Math.min(stream.readableBytes(), random.nextInt(1, 2 << random.nextInt(14))));
            if (intoOwnBuffers) {
                feed(chunk);
            } else {
                reader.read(chunk.retain());
            }
        }

        assertThat(frames).isEqualTo(sent);
    }

    @Test
    void aMegabyteTakesFewReads() {
        assertThat(feed(Samples.prefixed(Samples.bytes(1_050_000)))).isLessThanOrEqualTo(4);
        assertThat(frames).containsExactly(Samples.bytes(1_050_000));
    }

    @Test
    void memoryFollowsTheBytesThatHaveCome() {
        feed(Unpooled.buffer().writeInt(90 << 20));
        for (int arrived = 50_000; arrived < 12_000_000; arrived += 50_000) {
            feed(Unpooled.wrappedBuffer(new byte[50_000]));
            assertThat(allocator.metric().usedDirectMemory()).isLessThanOrEqualTo(4L * arrived + 4);
        }
    }

    @ParameterizedTest
    @CsvSource({
        "16030102, TLS",
        "47455420, HTTP",
        "504f5354, HTTP",
        "06400001, socket.request.max.bytes",
        "ffffffff, -1 bytes"
    })
    void aBadSizeNamesItsLikelyCause(String prefix, String cause) {
        assertThatThrownBy(() -> feed(Unpooled.wrappedBuffer(HexFormat.of().parseHex(prefix))))
                .isInstanceOf(MalformedMessageException.class)
                .hasMessageContaining(cause);
    }

    private int feed(ByteBuf socket) {
        int reads = 0;
        for (; socket.isReadable(); reads++) {
            ByteBuf target = reader.nextBuffer();
            reader.read(target.writeBytes(socket, Math.min(socket.readableBytes(), target.writableBytes())));
        }
        return reads;
    }
}
