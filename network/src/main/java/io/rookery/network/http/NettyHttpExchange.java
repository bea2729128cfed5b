package io.rookery.network.http;

import static java.util.concurrent.CompletableFuture.completedFuture;

import io.netty.buffer.ByteBufUtil;
import io.netty.buffer.Unpooled;
import io.netty.channel.Channel;
import io.netty.channel.ChannelFutureListener;
import io.netty.channel.ChannelHandlerContext;
import io.netty.channel.SimpleChannelInboundHandler;
import io.netty.handler.codec.http.DefaultFullHttpResponse;
import io.netty.handler.codec.http.FullHttpRequest;
import io.netty.handler.codec.http.FullHttpResponse;
import io.netty.handler.codec.http.HttpHeaderNames;
import io.netty.handler.codec.http.HttpHeaderValues;
import io.netty.handler.codec.http.HttpMethod;
import io.netty.handler.codec.http.HttpResponseStatus;
import io.netty.handler.codec.http.HttpVersion;
import io.netty.handler.codec.http.QueryStringDecoder;
import io.netty.handler.ssl.SslHandler;
import io.rookery.network.Peer;
import io.rookery.network.http.HttpHandler.Page;
import io.rookery.network.netty.NettyTls;
import io.rookery.protocol.Bytes;
import io.rookery.runtime.Stages;
import java.net.InetSocketAddress;
import java.nio.charset.StandardCharsets;
import java.util.ArrayDeque;
import java.util.Base64;
import java.util.HashMap;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.Queue;
import java.util.concurrent.CompletionStage;
import java.util.concurrent.Future;
import java.util.concurrent.TimeUnit;
import java.util.function.Predicate;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Answers a connection's requests, one at a time and in their order. */
final class NettyHttpExchange extends SimpleChannelInboundHandler<FullHttpRequest> {
    private static final Logger LOG = LoggerFactory.getLogger(NettyHttpExchange.class);

    // Pages show names that any client can choose, so nothing inline may run, and no text may be parsed as markup.
    private static final String POLICY = "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self';"
            + " connect-src 'self'; base-uri 'none'; form-action 'none'; frame-ancestors 'none';"
            + " require-trusted-types-for 'script'";

    private static final String BASIC = "Basic ";
    // From one answer to the end of the next, so that neither silence nor a trickle keeps a connection.
    private static final int EXCHANGE_SECONDS = 60;

    private final HttpHandler httpHandler;
    private final Predicate<String> hosts;
    private final Queue<Supplier<CompletionStage<Page>>> waiting = new ArrayDeque<>(1);
    private @Nullable Future<?> deadline;

    NettyHttpExchange(HttpHandler httpHandler, Predicate<String> hosts) {
        this.httpHandler = httpHandler;
        this.hosts = hosts;
    }

    @Override
    public void channelActive(ChannelHandlerContext context) {
        renewDeadline(context);
    }

    @Override
    public void channelInactive(ChannelHandlerContext context) {
        renewDeadline(context);
    }

    @Override
    protected void channelRead0(ChannelHandlerContext context, FullHttpRequest request) {
        waiting.add(read(context.channel(), request));
        if (waiting.size() == 1) {
            answerFirst(context);
        } else {
            context.channel().config().setAutoRead(false);
        }
    }

    @Override
    public void exceptionCaught(ChannelHandlerContext context, Throwable failure) {
        LOG.debug("An HTTP connection broke", failure);
        context.close();
    }

    private void answerFirst(ChannelHandlerContext context) {
        completedFuture(waiting.element())
                .thenCompose(Supplier::get)
                .exceptionally(failure -> {
                    LOG.error("An HTTP request failed", Stages.cause(failure));
                    return Page.text(500, "The request failed. The broker's log has the cause.");
                })
                .thenAccept(page -> context.writeAndFlush(response(page))
                        .addListener(ChannelFutureListener.CLOSE_ON_FAILURE)
                        .addListener(sent -> context.executor().execute(() -> moveOn(context))));
    }

    // Only once an answer has left, so that a client that does not read them cannot pile them up.
    private void moveOn(ChannelHandlerContext context) {
        waiting.remove();
        renewDeadline(context);
        if (waiting.isEmpty()) {
            context.channel().config().setAutoRead(true);
        } else if (context.channel().isActive()) {
            answerFirst(context);
        }
    }

    private void renewDeadline(ChannelHandlerContext context) {
        if (deadline != null) {
            deadline.cancel(false);
        }
        deadline = context.channel().isActive()
                ? context.executor().schedule(() -> context.close(), EXCHANGE_SECONDS, TimeUnit.SECONDS)
                : null;
    }

    /** Keeps nothing of the request's buffers. */
    private Supplier<CompletionStage<Page>> read(Channel channel, FullHttpRequest request) {
        if (request.decoderResult().isFailure()) {
            return refuse(400, "This port speaks HTTP, and the request is malformed or too long.");
        }
        if (!request.headers().getAll(HttpHeaderNames.HOST).stream().allMatch(hosts)) {
            return refuse(403, AllowedHosts.REFUSAL);
        }
        HttpMethod method = request.method().equals(HttpMethod.HEAD) ? HttpMethod.GET : request.method();
        if (!method.equals(HttpMethod.GET) && !method.equals(HttpMethod.POST)) {
            return () ->
                    completedFuture(Page.text(405, "Use GET, HEAD or POST.").with("allow", "GET, HEAD, POST"));
        }
        var address = new QueryStringDecoder(request.uri(), StandardCharsets.UTF_8, true, 64, true);
        Map<String, String> query = new HashMap<>();
        try {
            address.parameters().forEach((name, values) -> query.put(name, values.get(0)));
        } catch (IllegalArgumentException malformed) {
            return refuse(400, "The query has a % that two hexadecimal digits do not follow.");
        }
        Map<String, String> headers = new HashMap<>();
        request.headers()
                .forEach(header -> headers.merge(
                        header.getKey().toLowerCase(Locale.ROOT), header.getValue(), (one, next) -> one + ", " + next));
        headers.remove(HttpHeaderNames.AUTHORIZATION.toString());
        Optional<SslHandler> tls = Optional.ofNullable(channel.pipeline().get(SslHandler.class));
        String host = ((InetSocketAddress) channel.remoteAddress()).getAddress().getHostAddress();
        var call = new HttpCall(
                method.name(),
                address.rawPath(),
                query,
                headers,
                Bytes.wrap(ByteBufUtil.getBytes(request.content())),
                new Peer(HttpHandler.LISTENER, host, channel.eventLoop()),
                tls.isPresent(),
                tls.flatMap(handler -> NettyTls.subject(handler.engine().getSession())),
                password(request.headers().get(HttpHeaderNames.AUTHORIZATION, "")));
        return () -> httpHandler.answer(call);
    }

    private static Supplier<CompletionStage<Page>> refuse(int status, String reason) {
        return () -> completedFuture(Page.text(status, reason));
    }

    private static Optional<HttpCall.Password> password(String header) {
        String[] words = header.split(" +", 2);
        if (words.length == 2 && words[0].equalsIgnoreCase("Bearer")) {
            return Optional.of(new HttpCall.Password("", words[1]));
        }
        if (!header.regionMatches(true, 0, BASIC, 0, BASIC.length())) {
            return Optional.empty();
        }
        try {
            byte[] decoded =
                    Base64.getDecoder().decode(header.substring(BASIC.length()).strip());
            String[] parts = new String(decoded, StandardCharsets.UTF_8).split(":", 2);
            return parts.length < 2 || parts[1].isEmpty()
                    ? Optional.empty()
                    : Optional.of(new HttpCall.Password(parts[0], parts[1]));
        } catch (IllegalArgumentException malformed) {
            return Optional.empty();
        }
    }

    static FullHttpResponse response(Page page) {
        var response = new DefaultFullHttpResponse(
                HttpVersion.HTTP_1_1, HttpResponseStatus.valueOf(page.status()), Unpooled.wrappedBuffer(page.body()));
        response.headers()
                .set(HttpHeaderNames.CONTENT_TYPE, page.contentType())
                .setInt(HttpHeaderNames.CONTENT_LENGTH, page.body().remaining())
                .set(HttpHeaderNames.CACHE_CONTROL, HttpHeaderValues.NO_STORE)
                .set(HttpHeaderNames.CONTENT_SECURITY_POLICY, POLICY)
                .set(HttpHeaderNames.X_FRAME_OPTIONS, "DENY")
                .set("cross-origin-resource-policy", "same-origin")
                .set("cross-origin-opener-policy", "same-origin")
                .set("referrer-policy", "same-origin")
                .set("x-content-type-options", "nosniff");
        page.headers().forEach(response.headers()::set);
        if (response.status().equals(HttpResponseStatus.UNAUTHORIZED)) {
            response.headers().set(HttpHeaderNames.WWW_AUTHENTICATE, BASIC + "realm=\"Rookery\", charset=\"UTF-8\"");
        }
        // After a malformed request, nobody knows where the next one begins.
        if (response.status().equals(HttpResponseStatus.BAD_REQUEST)) {
            response.headers().set(HttpHeaderNames.CONNECTION, HttpHeaderValues.CLOSE);
        }
        return response;
    }
}
