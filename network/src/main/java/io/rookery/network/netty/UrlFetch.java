package io.rookery.network.netty;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.rookery.network.WebRequest;
import io.rookery.network.WebResponse;
import io.rookery.network.pipeline.ConnectionLoop;
import io.rookery.runtime.Timer;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.net.HttpURLConnection;
import java.net.UnknownHostException;
import java.util.Objects;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionStage;
import java.util.concurrent.Executor;
import java.util.concurrent.RejectedExecutionException;
import javax.net.ssl.HttpsURLConnection;
import org.jspecify.annotations.Nullable;

/**
 * One exchange over HTTP. It uses the JDK's older client, which follows Java's proxy properties as Kafka does and,
 * unlike the newer one, leaves no thread behind.
 */
final class UrlFetch {
    private static final int MAX_BODY_BYTES = 1 << 20;

    private final WebRequest request;
    private final CompletableFuture<WebResponse> response = new CompletableFuture<>();
    private volatile @Nullable HttpURLConnection opened;

    UrlFetch(WebRequest request) {
        this.request = request;
    }

    /** The pool's threads wait for the server. The loop only keeps the time. */
    CompletionStage<WebResponse> start(Executor pool, ConnectionLoop loop) {
        // The connection's own time-outs would let a server that drips its answer hold it for ever.
        long limitMillis = (long) request.connectMillis() + request.readMillis();
        try {
            Timer deadline = loop.after(limitMillis, () -> pool.execute(() -> giveUp(limitMillis)));
            response.whenComplete((answer, failure) -> deadline.cancel());
            pool.execute(this::run);
        } catch (RejectedExecutionException closed) {
            response.completeExceptionally(new IOException("the broker is stopping"));
        }
        return response;
    }

    private void run() {
        try {
            response.complete(exchange());
        } catch (IOException | RuntimeException failure) {
            response.completeExceptionally(new IOException(
                    failure instanceof UnknownHostException
                            ? "the host name is unknown"
                            : Objects.toString(failure.getMessage(), failure.toString())));
        } finally {
            disconnect();
        }
    }

    private WebResponse exchange() throws IOException {
        var connection = (HttpURLConnection) request.address().toURL().openConnection();
        opened = connection;
        if (connection instanceof HttpsURLConnection secured) {
            request.tls().ifPresent(secured::setSSLSocketFactory);
        }
        connection.setConnectTimeout(request.connectMillis());
        connection.setReadTimeout(request.readMillis());
        connection.setUseCaches(false);
        // Credentials go only to the address that the operator has named.
        connection.setInstanceFollowRedirects(request.form().isEmpty());
        connection.setRequestProperty("Connection", "close");
        request.headers().forEach(connection::setRequestProperty);
        if (request.form().isPresent()) {
            connection.setDoOutput(true);
            connection.setRequestProperty("Content-Type", "application/x-www-form-urlencoded");
            try (OutputStream form = connection.getOutputStream()) {
                form.write(request.form().get().getBytes(UTF_8));
            }
        }
        int status = connection.getResponseCode();
        try (InputStream stream = status < HttpURLConnection.HTTP_BAD_REQUEST
                ? connection.getInputStream()
                : connection.getErrorStream()) {
            byte[] body = stream == null ? new byte[0] : stream.readNBytes(MAX_BODY_BYTES + 1);
            if (body.length > MAX_BODY_BYTES) {
                throw new IOException("the answer is larger than 1 MiB");
            }
            return new WebResponse(status, new String(body, UTF_8));
        }
    }

    private void giveUp(long limitMillis) {
        response.completeExceptionally(new IOException("no whole answer came within " + limitMillis + " ms"));
        disconnect();
    }

    private void disconnect() {
        Optional.ofNullable(opened).ifPresent(HttpURLConnection::disconnect);
    }
}
