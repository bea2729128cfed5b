package io.rookery.network.http;

import io.netty.buffer.ByteBuf;
import io.netty.channel.ChannelHandlerContext;
import io.netty.handler.codec.ByteToMessageDecoder;
import io.rookery.network.netty.NettyTls;
import java.util.List;
import java.util.Optional;
import java.util.function.Supplier;

/** Lets one port speak with and without TLS, as each client's first byte asks. */
final class NettyOptionalTls extends ByteToMessageDecoder {
    private static final byte HANDSHAKE_RECORD = 22;

    private final Supplier<Optional<HttpHandler.Tls>> tls;

    NettyOptionalTls(Supplier<Optional<HttpHandler.Tls>> tls) {
        this.tls = tls;
    }

    @Override
    protected void decode(ChannelHandlerContext context, ByteBuf bytes, List<Object> decoded) {
        if (bytes.getByte(bytes.readerIndex()) == HANDSHAKE_RECORD) {
            tls.get()
                    .ifPresentOrElse(
                            offer -> context.pipeline()
                                    .addAfter(
                                            context.name(),
                                            NettyTls.HANDLER,
                                            offer.context().accept(context.alloc(), offer.handshakes())),
                            context::close);
        }
        context.pipeline().remove(this);
    }
}
