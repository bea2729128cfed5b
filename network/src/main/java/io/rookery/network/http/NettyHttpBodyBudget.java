package io.rookery.network.http;

import io.netty.channel.ChannelDuplexHandler;
import io.netty.channel.ChannelFutureListener;
import io.netty.channel.ChannelHandlerContext;
import io.netty.channel.ChannelPromise;
import io.netty.handler.codec.http.HttpRequest;
import io.netty.handler.codec.http.HttpResponse;
import io.netty.handler.codec.http.HttpStatusClass;
import io.netty.handler.codec.http.HttpUtil;
import io.netty.util.ReferenceCountUtil;
import io.rookery.network.http.HttpHandler.Page;
import java.util.ArrayDeque;
import java.util.Queue;
import java.util.concurrent.atomic.AtomicLong;

/**
 * Counts one connection's bodies against what all of a listener's may hold, from a request's head to its answer. Bodies
 * arrive before any login is checked, so otherwise strangers could fill the broker's memory.
 */
final class NettyHttpBodyBudget extends ChannelDuplexHandler {
    static final int MAX_BODY_BYTES = 3 << 20;
    static final int MAX_TOTAL_BYTES = 8 * MAX_BODY_BYTES;

    private final AtomicLong total;
    private final Queue<Long> reserved = new ArrayDeque<>(1);
    private boolean refused;

    NettyHttpBodyBudget(AtomicLong total) {
        this.total = total;
    }

    @Override
    public void channelRead(ChannelHandlerContext context, Object part) {
        if (part instanceof HttpRequest head && !refused) {
            long bytes = bytesOf(head);
            reserved.add(bytes);
            if (total.addAndGet(bytes) > MAX_TOTAL_BYTES && bytes > 0) {
                refused = true;
                context.writeAndFlush(NettyHttpExchange.response(
                                Page.text(429, "Too many requests with a body are under way. Try again.")))
                        .addListener(ChannelFutureListener.CLOSE);
            }
        }
        if (refused) {
            ReferenceCountUtil.release(part);
        } else {
            context.fireChannelRead(part);
        }
    }

    @Override
    public void write(ChannelHandlerContext context, Object part, ChannelPromise promise) {
        if (part instanceof HttpResponse answer
                && answer.status().codeClass() != HttpStatusClass.INFORMATIONAL
                && !reserved.isEmpty()) {
            total.addAndGet(-reserved.remove());
        }
        context.write(part, promise);
    }

    @Override
    public void channelInactive(ChannelHandlerContext context) {
        while (!reserved.isEmpty()) {
            total.addAndGet(-reserved.remove());
        }
        context.fireChannelInactive();
    }

    // A body that announces too much is dropped as it arrives.
    private static long bytesOf(HttpRequest head) {
        if (head.decoderResult().isFailure()) {
            return 0;
        }
        long announced =
                HttpUtil.isTransferEncodingChunked(head) ? MAX_BODY_BYTES : HttpUtil.getContentLength(head, 0L);
        return announced > MAX_BODY_BYTES ? 0 : announced;
    }
}
