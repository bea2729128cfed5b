package io.rookery.protocol.oracle;

import static org.assertj.core.api.Assertions.assertThat;

import io.netty.buffer.ByteBuf;
import io.netty.buffer.Unpooled;
import io.rookery.protocol.MalformedMessageException;
import io.rookery.protocol.message.Api;
import java.util.Arrays;
import java.util.HexFormat;
import java.util.List;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** Whatever is wrong with a frame, it is reported in one way, and no reference to the frame is left behind. */
class MalformedInputTest {
    private static final int ROUNDS = 33;
    private static final List<String> LIES = List.of(
            "00",
            "7f",
            "ff",
            "7fff",
            "8000",
            "7fffffff",
            "80000000",
            "ffffffff07",
            "8080808008",
            "ffffffff0f",
            "ffffffffff");

    @ParameterizedTest
    @EnumSource
    void aFrameThatIsCutShortIsMalformed(Api api) {
        Case.of(api).forEach(which -> {
            RandomValues values = which.values();
            for (int round = 0; round < ROUNDS; round++) {
                byte[] whole = which.write(new RandomMessages(values).of(which));
                byte[] cut = Arrays.copyOf(
                        whole, round == 0 ? whole.length - 1 : values.random().nextInt(1, whole.length));

                assertThat(isMalformed(which, cut))
                        .as("%s in %d of %d bytes", which, cut.length, whole.length)
                        .isTrue();
            }
        });
    }

    @ParameterizedTest
    @EnumSource
    void aFrameThatLiesIsMalformedOrMeansSomethingElse(Api api) {
        int malformed = 0;
        for (Case which : Case.of(api).toList()) {
            RandomValues values = which.values();
            for (int round = 0; round < ROUNDS; round++) {
                byte[] frame = which.write(new RandomMessages(values).of(which));
                byte[] lie = HexFormat.of().parseHex(LIES.get(round % LIES.size()));
                int index = values.random().nextInt(frame.length);
                System.arraycopy(lie, 0, frame, index, Math.min(lie.length, frame.length - index));
                malformed += isMalformed(which, frame) ? 1 : 0;
            }
        }
        assertThat(malformed).isPositive();
    }

    private static boolean isMalformed(Case which, byte[] bytes) {
        ByteBuf frame = Unpooled.wrappedBuffer(bytes);
        boolean malformed = false;
        try {
            which.read(frame).release();
        } catch (MalformedMessageException expected) {
            malformed = true;
        }
        assertThat(frame.refCnt()).as("references to the frame of %s", which).isOne();
        return malformed;
    }
}
