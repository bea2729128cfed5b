package io.rookery.network.http;

import static java.util.concurrent.CompletableFuture.completedFuture;

import io.netty.buffer.Unpooled;
import io.netty.channel.Channel;
import io.netty.channel.ChannelFutureListener;
import io.netty.channel.ChannelHandlerContext;
import io.netty.channel.SimpleChannelInboundHandler;
import io.netty.handler.codec.http.DefaultFullHttpResponse;
import io.netty.handler.codec.http.HttpHeaderNames;
import io.netty.handler.codec.http.HttpHeaderValues;
import io.netty.handler.codec.http.HttpMethod;
import io.netty.handler.codec.http.HttpObject;
import io.netty.handler.codec.http.HttpRequest;
import io.netty.handler.codec.http.HttpResponseStatus;
import io.netty.handler.codec.http.HttpVersion;
import io.netty.handler.codec.http.QueryStringDecoder;
import io.netty.handler.ssl.SslHandler;
import io.rookery.network.Peer;
import io.rookery.network.http.HttpHandler.Page;
import io.rookery.network.netty.NettyTls;
import io.rookery.runtime.Stages;
import java.net.InetSocketAddress;
import java.nio.charset.StandardCharsets;
import java.util.Base64;
import java.util.Optional;
import java.util.concurrent.CompletionStage;
import java.util.function.Predicate;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Answers a connection's first request, and closes it. */
final class NettyHttpExchange extends SimpleChannelInboundHandler<HttpObject> {
    private static final Logger LOG = LoggerFactory.getLogger(NettyHttpExchange.class);

    // Pages show names that any client can choose, so nothing inline may run, and no text may be parsed as markup.
    private static final String POLICY = "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self';"
            + " connect-src 'self'; base-uri 'none'; form-action 'none'; frame-ancestors 'none';"
            + " require-trusted-types-for 'script'";

    private static final String BASIC = "Basic ";

    private final HttpHandler httpHandler;
    private final Predicate<String> hosts;
    private boolean asked;

    NettyHttpExchange(HttpHandler httpHandler, Predicate<String> hosts) {
        this.httpHandler = httpHandler;
        this.hosts = hosts;
    }

    @Override
    protected void channelRead0(ChannelHandlerContext context, HttpObject part) {
        if (part instanceof HttpRequest request && !asked) {
            asked = true;
            completedFuture(request)
                    .thenCompose(whole -> answer(context.channel(), whole))
                    .exceptionally(failure -> {
                        LOG.error("An HTTP request failed", Stages.cause(failure));
                        return Page.text(500, "The request failed. The broker's log has the cause.");
                    })
                    .thenAccept(page -> send(context, page));
        }
    }

    @Override
    public void exceptionCaught(ChannelHandlerContext context, Throwable failure) {
        LOG.debug("An HTTP connection broke", failure);
        context.close();
    }

    private CompletionStage<Page> answer(Channel channel, HttpRequest request) {
        if (request.decoderResult().isFailure()) {
            return completedFuture(Page.text(400, "This port speaks HTTP, and the request is malformed or too long."));
        }
        if (!request.headers().getAll(HttpHeaderNames.HOST).stream().allMatch(hosts)) {
            return completedFuture(
                    Page.text(
                            403,
                            "This listener does not answer to that host name. Use localhost, or add the name to rookery.http.allowed.hosts."));
        }
        if (!request.method().equals(HttpMethod.GET) && !request.method().equals(HttpMethod.HEAD)) {
            return completedFuture(Page.text(405, "Nothing can be changed here. Use GET."));
        }
        Optional<SslHandler> tls = Optional.ofNullable(channel.pipeline().get(SslHandler.class));
        String host = ((InetSocketAddress) channel.remoteAddress()).getAddress().getHostAddress();
        return httpHandler.get(new HttpCall(
                new QueryStringDecoder(request.uri()).rawPath(),
                new Peer("HTTP", host, channel.eventLoop()),
                tls.isPresent(),
                tls.flatMap(handler -> NettyTls.subject(handler.engine().getSession())),
                password(request.headers().get(HttpHeaderNames.AUTHORIZATION, ""))));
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

    private static void send(ChannelHandlerContext context, Page page) {
        var response = new DefaultFullHttpResponse(
                HttpVersion.HTTP_1_1, HttpResponseStatus.valueOf(page.status()), Unpooled.wrappedBuffer(page.body()));
        response.headers()
                .set(HttpHeaderNames.CONTENT_TYPE, page.contentType())
                .setInt(HttpHeaderNames.CONTENT_LENGTH, page.body().remaining())
                .set(HttpHeaderNames.CONNECTION, HttpHeaderValues.CLOSE)
                .set(HttpHeaderNames.ALLOW, "GET, HEAD")
                .set(HttpHeaderNames.CACHE_CONTROL, HttpHeaderValues.NO_STORE)
                .set(HttpHeaderNames.CONTENT_SECURITY_POLICY, POLICY)
                .set("x-content-type-options", "nosniff");
        if (response.status().equals(HttpResponseStatus.UNAUTHORIZED)) {
            response.headers().set(HttpHeaderNames.WWW_AUTHENTICATE, BASIC + "realm=\"Rookery\", charset=\"UTF-8\"");
        }
        context.writeAndFlush(response).addListener(ChannelFutureListener.CLOSE);
    }
}
