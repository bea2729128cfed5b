package io.rookery.protocol.oracle;

import static org.assertj.core.api.Assertions.assertThat;

import io.netty.buffer.ByteBuf;
import io.netty.buffer.Unpooled;
import io.rookery.protocol.Fuzzing;
import io.rookery.protocol.MalformedMessageException;
import io.rookery.protocol.Records;
import io.rookery.protocol.message.Api;
import io.rookery.protocol.message.Request;
import io.rookery.protocol.message.RequestHeader;
import java.io.IOException;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

/** Any frame is either malformed, or a request that survives being written and read again. Neither leaks the frame. */
public class RequestFuzzTest {
    public static void fuzzerTestOneInput(byte[] input) {
        ByteBuf frame = Unpooled.buffer().writeBytes(input);
        ByteBuf once;
        try {
            once = rewritten(frame);
        } catch (MalformedMessageException refused) {
            assertThat(frame.refCnt()).isOne();
            return;
        }
        assertThat(frame.refCnt()).isOne();
        assertThat(rewritten(once.duplicate())).isEqualTo(once);
    }

    @Test
    void everyVersionOfEveryRequestSeedsIt() throws IOException {
        List<byte[]> seeds = Stream.of(Api.values())
                .flatMap(Case::of)
                .filter(Case::isRequest)
                .map(which -> which.write(new RandomMessages(which.values()).of(which)))
                .toList();

        Fuzzing.rehearse(RequestFuzzTest::fuzzerTestOneInput, seeds, 5);
    }

    private static ByteBuf rewritten(ByteBuf frame) {
        RequestHeader header = RequestHeader.read(frame);
        Request<?> request = header.readRequest(frame);
        ByteBuf again = Unpooled.buffer();
        header.writeRequest(request, again, Records::copyTo);
        request.release();
        return again;
    }
}
