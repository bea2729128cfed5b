package io.rookery.network;

import io.netty.buffer.ByteBuf;
import io.rookery.protocol.Request;
import io.rookery.protocol.RequestHeader;
import io.rookery.protocol.message.Api;
import io.rookery.protocol.message.ApiVersionsRequest;
import org.jspecify.annotations.Nullable;

/** One request on its way through a {@link ServerPipeline}. Any thread may complete it; the rest is the loop's. */
final class Exchange {
    private final Call call;
    private final ByteBuf frame;
    private final int sizeInBytes;
    private @Nullable Reply reply;
    private boolean abandoned;

    Exchange(Call call, ByteBuf frame) {
        this.call = call;
        this.frame = frame;
        sizeInBytes = frame.readableBytes();
    }

    static void release(@Nullable Reply reply) {
        if (reply instanceof Reply.Answer answer) {
            answer.response().release();
        }
    }

    Call call() {
        return call;
    }

    int sizeInBytes() {
        return sizeInBytes;
    }

    /** What its frame holds until it is decoded. Even a tiny one may keep the whole buffer that it was read into. */
    int memory() {
        return Math.max(FrameReader.MIN_READ_BYTES, sizeInBytes);
    }

    boolean isProduce() {
        return call.header().api() == Api.PRODUCE;
    }

    /** Either this or {@link #discardFrame} is called, once. */
    Request<?> decode() {
        try {
            return asksForUnknownVersions()
                    ? ApiVersionsRequest.DEFAULT
                    : call.header().readRequest(frame);
        } finally {
            frame.release();
        }
    }

    void discardFrame() {
        frame.release();
    }

    RequestHeader replyHeader() {
        RequestHeader header = call.header();
        return asksForUnknownVersions()
                ? new RequestHeader(header.api(), 0, header.correlationId(), header.clientId())
                : header;
    }

    /** False if nobody waits for the reply any more, in which case it has been released. */
    boolean complete(Reply ready) {
        synchronized (this) {
            if (!abandoned) {
                reply = ready;
                return true;
            }
        }
        release(ready);
        return false;
    }

    synchronized @Nullable Reply reply() {
        return reply;
    }

    void abandon() {
        synchronized (this) {
            abandoned = true;
        }
        release(reply());
    }

    // A newer client opens with its own highest version, and learns ours from an answer in version 0.
    private boolean asksForUnknownVersions() {
        return call.header().api() == Api.API_VERSIONS && !Api.API_VERSIONS.has(call.version());
    }
}
