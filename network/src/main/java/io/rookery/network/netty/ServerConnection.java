package io.rookery.network.netty;

import io.netty.buffer.ByteBuf;
import io.netty.channel.ChannelHandlerContext;
import io.netty.channel.ChannelInboundHandlerAdapter;
import io.netty.channel.socket.SocketChannel;
import io.rookery.network.NetworkConfig;
import io.rookery.network.Peer;
import io.rookery.network.ServerSecurity;
import io.rookery.network.Session;
import io.rookery.network.login.AuthenticatingSession;
import io.rookery.network.pipeline.ConnectionLoop;
import io.rookery.network.pipeline.ServerPipeline;
import io.rookery.protocol.Bytes;
import io.rookery.protocol.MalformedMessageException;
import io.rookery.protocol.SecurityProtocol;
import io.rookery.runtime.Timer;
import java.io.IOException;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionStage;
import java.util.concurrent.Executor;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Joins an accepted socket to its {@link ServerPipeline}, and closes it when it idles or stalls for too long. */
final class ServerConnection extends ChannelInboundHandlerAdapter {
    private static final Logger LOG = LoggerFactory.getLogger(ServerConnection.class);
    // Counting quiet periods spares every request a look at the clock.
    private static final int IDLE_PERIODS = 4;

    private final ConnectionLoop loop;
    private final Peer peer;
    private final FrameReader reader;
    private final ServerPipeline pipeline;
    private final @Nullable AuthenticatingSession authentication;
    private final ConnectionBacklog backlog;
    private final long idlePeriodMillis;
    private final long maxStallMillis;
    private final CompletableFuture<Void> finished = new CompletableFuture<>();
    private Timer idleTimer = Timer.NONE;
    private @Nullable Timer stallTimer;
    private boolean readSinceStallCheck;
    private int quietPeriods;
    private long repliesSentAtLastCheck;
    private long repliesSentBeforeFrame;

    /** To be made on the channel's loop. */
    ServerConnection(
            SocketChannel channel,
            Peer peer,
            Session session,
            NetworkConfig config,
            ServerContext serverContext,
            ServerSecurity security,
            Executor logins) {
        loop = new NettyLoop(channel.eventLoop());
        this.peer = peer;
        maxStallMillis = config.stalls().maxMillis();
        backlog = new ConnectionBacklog(serverContext.backlog(), serverContext.receiving(), loop, this::refuse);
        reader = new FrameReader(
                channel.alloc(),
                config.maxRequestBytes(),
                serverContext.receiving().open(loop, this::refuse),
                this::onFrame);
        idlePeriodMillis = config.maxIdleMillis() <= 0 ? 0 : config.maxIdleMillis() / IDLE_PERIODS + 1;
        var limits = new ServerPipeline.InFlightLimits(config.maxRequestsInFlight(), config.maxBytesInFlight());
        authentication = security.protocol() == SecurityProtocol.PLAINTEXT
                ? null
                : new AuthenticatingSession(security, peer, loop, logins, session, new LoginControl(channel));
        pipeline = new ServerPipeline(
                peer,
                authentication == null ? session : authentication,
                new FrameWriter(channel, backlog),
                limits,
                serverContext.log(),
                this::onFinished);
        if (authentication != null && security.tls().isPresent()) {
            NettyTls.accept(channel, security.tls().get().context().get(), logins, authentication);
        } else {
            channel.config().setRecvByteBufAllocator(reader);
        }
        armIdleTimer();
    }

    /** Completes once the session will not be called again, which can be after the socket has closed. */
    CompletionStage<Void> finished() {
        return finished;
    }

    /** Any thread may call it. */
    CompletionStage<Void> abort() {
        loop.execute(pipeline::abort);
        return finished;
    }

    @Override
    public void channelRead(ChannelHandlerContext context, Object bytes) {
        quietPeriods = 0;
        readSinceStallCheck = true;
        if (reader.isBetweenFrames()) {
            repliesSentBeforeFrame = pipeline.repliesSent();
        }
        reader.read((ByteBuf) bytes);
    }

    @Override
    public void channelReadComplete(ChannelHandlerContext context) {
        pipeline.flush();
        watchForStall(context);
    }

    @Override
    public void channelInactive(ChannelHandlerContext context) {
        reader.close();
        pipeline.peerClosed();
    }

    @Override
    public void exceptionCaught(ChannelHandlerContext context, Throwable failure) {
        if (failure instanceof IOException) {
            LOG.debug("The connection from {} on {} broke: {}", peer.host(), peer.listener(), failure.toString());
            pipeline.peerClosed();
        } else {
            pipeline.fail(failure);
        }
    }

    private void onFrame(ByteBuf frame) {
        if (authentication == null || authentication.passes(frame)) {
            pipeline.receive(frame, repliesSentBeforeFrame);
        }
        repliesSentBeforeFrame = pipeline.repliesSent();
    }

    private void onFinished() {
        idleTimer.cancel();
        if (stallTimer != null) {
            stallTimer.cancel();
        }
        backlog.close();
        reader.close();
        finished.complete(null);
    }

    private void refuse(MalformedMessageException refusal) {
        pipeline.fail(refusal);
    }

    // One timer serves all the frames that are split while it runs.
    private void watchForStall(ChannelHandlerContext context) {
        if (stallTimer == null && !reader.isBetweenFrames() && !finished.isDone()) {
            // While the broker itself does not read, the client is not to blame.
            readSinceStallCheck = !context.channel().config().isAutoRead();
            stallTimer = loop.after(maxStallMillis, () -> checkStall(context));
        }
    }

    private void checkStall(ChannelHandlerContext context) {
        stallTimer = null;
        if (readSinceStallCheck
                || reader.isBetweenFrames()
                || !context.channel().config().isAutoRead()) {
            watchForStall(context);
        } else if (context.channel().isActive()) {
            refuse(new MalformedMessageException(
                    "its request has stood unfinished for %d ms. Check its network, or raise rookery.max.request.stall.ms"
                            .formatted(maxStallMillis)));
        }
    }

    private void armIdleTimer() {
        if (idlePeriodMillis > 0) {
            idleTimer = loop.after(idlePeriodMillis, this::checkIdle);
        }
    }

    private void checkIdle() {
        if (pipeline.isBusy() || pipeline.repliesSent() != repliesSentAtLastCheck) {
            repliesSentAtLastCheck = pipeline.repliesSent();
            quietPeriods = 0;
        }
        // The first check after any activity ends a period that was only partly quiet.
        if (quietPeriods++ < IDLE_PERIODS) {
            armIdleTimer();
        } else {
            LOG.debug("Closing the idle connection from {} on {}", peer.host(), peer.listener());
            pipeline.abort();
        }
    }

    private final class LoginControl implements AuthenticatingSession.ConnectionControl {
        private final SocketChannel channel;

        LoginControl(SocketChannel channel) {
            this.channel = channel;
        }

        @Override
        public void limitFrames(int maxBytes, boolean bare) {
            reader.limitUntilLogin(maxBytes, bare);
        }

        @Override
        public void sendBare(Bytes token) {
            channel.writeAndFlush(
                    channel.alloc().buffer().writeInt(token.size()).writeBytes(token.asBuffer()));
        }

        @Override
        public void close(String reason) {
            refuse(new MalformedMessageException(reason));
        }
    }
}
