package io.rookery.protocol;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.netty.buffer.ByteBuf;
import io.netty.buffer.Unpooled;
import io.rookery.protocol.message.Api;
import io.rookery.protocol.message.DeleteGroupsRequest;
import io.rookery.protocol.message.OffsetFetchRequest;
import io.rookery.protocol.message.Request;
import io.rookery.protocol.message.RequestHeader;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import java.util.function.IntFunction;
import org.junit.jupiter.api.Test;

class RequestLimitsTest {
    @Test
    void listsHaveALimit() {
        assertLimit(200_000, "lists too many", count -> new DeleteGroupsRequest(Collections.nCopies(count, "g")));
    }

    @Test
    void fourNumbersCountAsOneElement() {
        assertLimit(
                799_996,
                "lists too many",
                count -> OffsetFetchRequest.builder()
                        .topics(List.of(new OffsetFetchRequest.Topic("t", Uuid.ZERO, Collections.nCopies(count, 0))))
                        .build());
    }

    @Test
    void textHasALimit() {
        String name = "g".repeat(16_384);

        assertLimit(1024, "too many bytes", count -> new DeleteGroupsRequest(Collections.nCopies(count, name)));
    }

    @Test
    void aNameThatCouldNotBeWrittenInTheAnswerIsMalformed() {
        byte[] name = new byte[20_000];
        Arrays.fill(name, (byte) 0xff);
        ByteBuf body = Unpooled.buffer().writeInt(1).writeShort(name.length).writeBytes(name);

        assertThatThrownBy(() -> new RequestHeader(Api.DELETE_GROUPS, 1, 0, null).readRequest(body))
                .isInstanceOf(MalformedMessageException.class)
                .hasMessageContaining("not UTF-8");
    }

    private static void assertLimit(int most, String cause, IntFunction<Request<?>> requestOf) {
        Request<?> largest = requestOf.apply(most);

        assertThat(sentAndRead(largest).equals(largest)).isTrue();
        assertThatThrownBy(() -> sentAndRead(requestOf.apply(most + 1)))
                .isInstanceOf(MalformedMessageException.class)
                .hasMessageContainingAll(cause, "Split it");
    }

    private static Request<?> sentAndRead(Request<?> request) {
        ByteBuf frame = Unpooled.buffer();
        new RequestHeader(request.api(), 1, 0, null).writeRequest(request, frame, Records::copyTo);
        return RequestHeader.read(frame).readRequest(frame);
    }
}
