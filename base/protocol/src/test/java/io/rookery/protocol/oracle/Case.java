package io.rookery.protocol.oracle;

import io.netty.buffer.ByteBuf;
import io.netty.buffer.ByteBufUtil;
import io.netty.buffer.Unpooled;
import io.rookery.protocol.Records;
import io.rookery.protocol.message.Api;
import io.rookery.protocol.message.Message;
import io.rookery.protocol.message.Request;
import io.rookery.protocol.message.RequestHeader;
import java.util.Locale;
import java.util.Random;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** One version of a request or of a response, as Rookery frames it. */
record Case(Api api, short version, boolean isRequest) {
    static final int CORRELATION_ID = 0x01020304;
    static final String CLIENT_ID = "clïent";

    static Stream<Case> of(Api api) {
        return IntStream.rangeClosed(api.minVersion(), api.maxVersion())
                .boxed()
                .flatMap(version ->
                        Stream.of(true, false).map(isRequest -> new Case(api, version.shortValue(), isRequest)));
    }

    /** Seeded by the case, so a failure comes again. */
    RandomValues values() {
        return new RandomValues(new Random(toString().hashCode()));
    }

    Class<?> ourClass() {
        String name = Stream.of(api.name().split("_"))
                .map(word -> word.charAt(0) + word.substring(1).toLowerCase(Locale.ROOT))
                .collect(Collectors.joining());
        return Reflection.load(
                Api.class.getClassLoader(),
                Api.class.getPackageName() + "." + name + (isRequest ? "Request" : "Response"));
    }

    byte[] write(Message message) {
        ByteBuf frame = Unpooled.buffer();
        header().write(message, frame, Records::copyTo);
        return ByteBufUtil.getBytes(frame);
    }

    Message read(ByteBuf frame) {
        if (isRequest) {
            return RequestHeader.read(frame).readRequest(frame);
        }
        Object request = Reflection.call(Reflection.call(new Case(api, version, true).ourClass(), "builder"), "build");
        return header().readResponse((Request<?>) request, frame);
    }

    private RequestHeader header() {
        return new RequestHeader(api, version, CORRELATION_ID, CLIENT_ID);
    }

    @Override
    public String toString() {
        return api + (isRequest ? " request v" : " response v") + version;
    }
}
