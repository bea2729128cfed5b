package io.rookery.network.netty;

import io.netty.buffer.ByteBuf;
import io.netty.buffer.ByteBufAllocator;
import io.netty.channel.AdaptiveRecvByteBufAllocator;
import io.netty.channel.Channel;
import io.netty.channel.ChannelFutureListener;
import io.netty.channel.ChannelHandlerContext;
import io.netty.channel.ChannelInboundHandlerAdapter;
import io.netty.handler.codec.DecoderException;
import io.netty.handler.ssl.NotSslRecordException;
import io.netty.handler.ssl.SslHandler;
import io.netty.handler.stream.ChunkedInput;
import io.netty.handler.stream.ChunkedWriteHandler;
import io.rookery.network.login.AuthenticatingSession;
import io.rookery.network.sasl.LoginFailure;
import io.rookery.network.tls.TlsContext;
import io.rookery.protocol.Address;
import io.rookery.protocol.Records;
import java.io.IOException;
import java.security.cert.CertificateException;
import java.util.Optional;
import java.util.concurrent.Executor;
import javax.net.ssl.SSLException;
import javax.net.ssl.SSLPeerUnverifiedException;
import javax.net.ssl.SSLSession;

/** Puts TLS under a channel's other handlers. */
public final class NettyTls {
    /** Its name in a pipeline. */
    public static final String HANDLER = "tls";

    private static final int MIN_READ_BYTES = 2048;
    private static final int MAX_READ_BYTES = 256 << 10;
    private static final int READS_PER_TURN = 8;
    // Few system calls, yet a piece is still in the processor's cache when it is encrypted.
    private static final int PIECE_BYTES = 128 << 10;

    private NettyTls() {}

    /** The session hears how the handshake ends, before any frame comes. */
    static void accept(Channel channel, TlsContext context, Executor handshakes, AuthenticatingSession authentication) {
        SslHandler tls = context.accept(channel.alloc(), handshakes);
        install(channel, tls);
        tls.handshakeFuture().addListener(handshake -> {
            if (handshake.isSuccess()) {
                authentication.encrypted(
                        tls.engine().getSession(), subject(tls.engine().getSession()));
            } else if (handshake.cause() instanceof SSLException refusal) {
                // Not at once: the alert that tells the client why is still to be sent.
                channel.eventLoop().execute(() -> authentication.handshakeFailed(new LoginFailure(reason(refusal))));
            }
        });
    }

    static void connect(Channel channel, TlsContext context, Address server, Executor handshakes) {
        install(channel, context.connect(channel.alloc(), server, handshakes));
    }

    /** Sendfile cannot encrypt, so the records are read a piece at a time, as the socket takes them. */
    static void write(Channel channel, Records.InFile records) {
        // Whatever followed a piece that could not be read would pass for its bytes.
        channel.write(new FileChunks(records)).addListener(ChannelFutureListener.CLOSE_ON_FAILURE);
    }

    /** Why TLS failed, in words that hold nothing of what was sent. */
    static String reason(Throwable failure) {
        if (failure instanceof NotSslRecordException) {
            return "the other end does not speak TLS. Check its security.protocol";
        }
        Throwable cause = failure.getCause();
        return cause == null || failure instanceof CertificateException
                ? String.valueOf(failure.getMessage())
                : reason(cause);
    }

    private static void install(Channel channel, SslHandler tls) {
        channel.config()
                .setRecvByteBufAllocator(
                        new AdaptiveRecvByteBufAllocator(MIN_READ_BYTES, MIN_READ_BYTES, MAX_READ_BYTES)
                                .maxMessagesPerRead(READS_PER_TURN));
        channel.pipeline()
                .addFirst(new ChunkedWriteHandler(), new TlsFailureHandler())
                .addFirst(HANDLER, tls);
    }

    public static Optional<String> subject(SSLSession session) {
        try {
            return Optional.of(session.getPeerPrincipal().getName());
        } catch (SSLPeerUnverifiedException noCertificate) {
            return Optional.empty();
        }
    }

    /** To the handlers above, a fault in TLS is a broken connection like any other. */
    private static final class TlsFailureHandler extends ChannelInboundHandlerAdapter {
        @Override
        public void exceptionCaught(ChannelHandlerContext context, Throwable failure) {
            Throwable cause = failure instanceof DecoderException ? failure.getCause() : failure;
            context.fireExceptionCaught(
                    cause instanceof SSLException ? new IOException("TLS failed: " + reason(cause)) : failure);
        }
    }

    private static final class FileChunks implements ChunkedInput<ByteBuf> {
        private final Records.InFile records;
        private int done;

        FileChunks(Records.InFile records) {
            this.records = records;
        }

        @Override
        public ByteBuf readChunk(ByteBufAllocator allocator) throws IOException {
            int size = Math.min(PIECE_BYTES, records.sizeInBytes() - done);
            ByteBuf piece = allocator.directBuffer(size);
            try {
                records.file().read(piece.nioBuffer(0, size), records.position() + done);
            } catch (IOException | RuntimeException failure) {
                piece.release();
                throw failure;
            }
            done += size;
            return piece.writerIndex(size);
        }

        @Override
        @Deprecated
        @SuppressWarnings("InlineMeSuggester")
        public ByteBuf readChunk(ChannelHandlerContext context) throws IOException {
            return readChunk(context.alloc());
        }

        @Override
        public boolean isEndOfInput() {
            return done == records.sizeInBytes();
        }

        @Override
        public long length() {
            return records.sizeInBytes();
        }

        @Override
        public long progress() {
            return done;
        }

        @Override
        public void close() {
            // The file is the log's.
        }
    }
}
