package io.rookery.network.netty;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.sun.net.httpserver.HttpExchange;
import com.sun.net.httpserver.HttpServer;
import io.rookery.network.WebRequest;
import io.rookery.network.WebResponse;
import java.io.IOException;
import java.net.InetSocketAddress;
import java.net.URI;
import java.util.Map;
import java.util.Optional;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;

class UrlFetchTest {
    private final LoopbackBroker broker = new LoopbackBroker(SocketKind.best(), 0);
    private final HttpServer server = HttpServer.create(new InetSocketAddress("127.0.0.1", 0), 0);

    UrlFetchTest() throws IOException {
        server.start();
    }

    @AfterEach
    void close() {
        server.stop(0);
        broker.close();
    }

    @Test
    void postsAFormAndReadsTheBodyOfARefusal() {
        server.createContext(
                "/",
                exchange -> answer(
                        exchange,
                        401,
                        String.join(
                                " ",
                                exchange.getRequestMethod(),
                                exchange.getRequestHeaders().getFirst("Authorization"),
                                new String(exchange.getRequestBody().readAllBytes(), UTF_8))));

        assertThat(fetch(Optional.of("a=b"), 30_000)).isEqualTo(new WebResponse(401, "POST Basic eA== a=b"));
    }

    @Test
    void followsARedirectOnlyWithoutAForm() {
        server.createContext("/moved", exchange -> answer(exchange, 200, "there"));
        server.createContext("/", exchange -> {
            exchange.getResponseHeaders().add("Location", "/moved");
            answer(exchange, 307, "go");
        });

        assertThat(fetch(Optional.empty(), 30_000).body()).isEqualTo("there");
        assertThat(fetch(Optional.of("a=b"), 30_000).status()).isEqualTo(307);
    }

    @Test
    void refusesAHugeAnswer() {
        server.createContext("/", exchange -> answer(exchange, 200, "x".repeat((1 << 20) + 1)));

        assertThatThrownBy(() -> fetch(Optional.empty(), 30_000))
                .hasCauseInstanceOf(IOException.class)
                .hasMessageContaining("1 MiB");
    }

    @Test
    void givesUpOnASilentServer() {
        server.createContext("/", exchange -> {});

        assertThatThrownBy(() -> fetch(Optional.empty(), 50)).hasCauseInstanceOf(IOException.class);
    }

    private WebResponse fetch(Optional<String> form, int timeoutMillis) {
        var address = URI.create("http://127.0.0.1:" + server.getAddress().getPort() + "/");
        return broker.transport
                .fetch(new WebRequest(
                        address,
                        Map.of("Authorization", "Basic eA=="),
                        form,
                        Optional.empty(),
                        timeoutMillis,
                        timeoutMillis))
                .toCompletableFuture()
                .join();
    }

    private static void answer(HttpExchange exchange, int status, String body) throws IOException {
        try (exchange) {
            exchange.sendResponseHeaders(status, body.length());
            exchange.getResponseBody().write(body.getBytes(UTF_8));
        }
    }
}
