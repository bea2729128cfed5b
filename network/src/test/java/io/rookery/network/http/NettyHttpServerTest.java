package io.rookery.network.http;

import static java.util.concurrent.CompletableFuture.completedFuture;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.rookery.protocol.Address;
import io.rookery.runtime.StartupException;
import java.io.BufferedReader;
import java.io.IOException;
import java.io.InputStreamReader;
import java.net.Socket;
import java.nio.charset.StandardCharsets;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import org.awaitility.Awaitility;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class NettyHttpServerTest {
    private final CompletableFuture<HttpHandler.Page> slow = new CompletableFuture<>();
    private final NettyHttpServer server =
            new NettyHttpServer(new Address("127.0.0.1", 0), List.of("Proxy.example"), "test-http", call -> {
                String path = call.path();
                if (path.equals("/slow")) {
                    return slow;
                }
                if (path.equals("/broken")) {
                    throw new IllegalStateException("a private detail");
                }
                return completedFuture(HttpHandler.Page.text(
                        200,
                        "You asked for " + path + call.query().getOrDefault("echo", "")
                                + (call.method().equals(HttpCall.POST) ? " with " + call.body() : "")
                                + call.password()
                                        .map(given -> " as " + given.user() + "/" + given.secret())
                                        .orElse("")));
            });

    @AfterEach
    void close() {
        server.close();
    }

    @Test
    void aPageComesWithAStrictPolicy() throws IOException {
        assertThat(exchange("GET /page?x=1 HTTP/1.1"))
                .startsWith("HTTP/1.1 200")
                .contains(
                        "content-security-policy: default-src 'none'",
                        "frame-ancestors 'none'",
                        "nosniff",
                        "cross-origin-resource-policy: same-origin")
                .doesNotContain("unsafe")
                .endsWith("You asked for /page\n");
    }

    @ParameterizedTest
    @CsvSource({
        "Basic YW5uOmE6Yg==, / as ann/a:b",
        "basic   YW5uOsOk, / as ann/ä",
        "Basic YW5u, /",
        "Basic YW5uOg==, /",
        "Basic !, /",
        "bearer  a.b.c, / as /a.b.c",
        "Bearer, /",
        "Digest YW5uOmE6Yg==, /"
    })
    void onlyAWellFormedPasswordIsPassedOn(String header, String seen) throws IOException {
        assertThat(exchange("GET / HTTP/1.1\r\nAuthorization: " + header)).endsWith("for " + seen + "\n");
    }

    @ParameterizedTest
    @CsvSource({
        "localhost:9, 200",
        "LOCALHOST., 200",
        "broker.localhost, 200",
        "127.0.0.2:8092, 200",
        "[::1]:8092, 200",
        "proxy.example:443, 200",
        "other.example:8092, 403",
        "localhost.other.example, 403",
        "127.0.0.1.other.example, 403",
        "192.0.2.1, 403",
        "[2001:db8::1], 403"
    })
    void aForeignHostIsRefused(String host, int status) throws IOException {
        assertThat(exchange("GET / HTTP/1.1\r\nHost: " + host)).startsWith("HTTP/1.1 " + status);
    }

    @ParameterizedTest
    @CsvSource({"'', 403", "*, 200"})
    void loopbackRefusesAForeignHostUnlessAnyIsAllowed(String allowed, int status) throws IOException {
        try (var other = new NettyHttpServer(
                new Address("127.0.0.1", 0),
                allowed.isEmpty() ? List.of() : List.of(allowed),
                "other-http",
                call -> completedFuture(HttpHandler.Page.text(200, "Welcome")))) {
            assertThat(exchange(other, "GET / HTTP/1.1\r\nHost: other.example")).startsWith("HTTP/1.1 " + status);
        }
    }

    @Test
    void headHasNoBody() throws IOException {
        assertThat(exchange("HEAD / HTTP/1.1")).startsWith("HTTP/1.1 200").endsWith("\r\n\r\n");
    }

    @ParameterizedTest
    @CsvSource({
        "OPTIONS / HTTP/1.1, 405",
        "GET /?x=%z HTTP/1.1, 400",
        "not a request at all, 400",
        "GET /broken HTTP/1.1, 500"
    })
    void whatCannotBeServedIsRefused(String line, int status) throws IOException {
        assertThat(exchange(line)).startsWith("HTTP/1.1 " + status).doesNotContain("private");
    }

    @Test
    void aConnectionServesSeveralRequestsInTheirOrder() throws IOException {
        try (Socket socket = send("GET /slow HTTP/1.1\r\n\r\nPOST /post HTTP/1.1\r\nContent-Length: 3\r\n\r\nabc")) {
            // The listener has one thread, so by now it has read what came earlier.
            assertThat(exchange("GET /other HTTP/1.1")).startsWith("HTTP/1.1 200");
            slow.complete(HttpHandler.Page.text(200, "At last"));
            socket.getOutputStream()
                    .write("GET /last?echo=%C3%A4+;%26 HTTP/1.1\r\nConnection: close\r\n\r\n"
                            .getBytes(StandardCharsets.UTF_8));

            assertThat(new String(socket.getInputStream().readAllBytes(), StandardCharsets.UTF_8))
                    .containsSubsequence("At last", "/post with 3 bytes", "/last\u00e4 ;&");
        }
    }

    @Test
    void aBodyThatIsTooLargeIsRefusedBeforeItIsSent() throws IOException {
        assertThat(statusOfUpload(NettyHttpBodyBudget.MAX_BODY_BYTES + 1)).isEqualTo(413);
    }

    @Test
    void unfinishedBodiesAreBoundedTogetherAndHoldUpNoOtherRequest() throws IOException {
        List<Socket> stalled = new ArrayList<>();
        for (int bytes = 0; bytes < NettyHttpBodyBudget.MAX_TOTAL_BYTES; bytes += NettyHttpBodyBudget.MAX_BODY_BYTES) {
            Socket socket = beginUpload(NettyHttpBodyBudget.MAX_BODY_BYTES);
            stalled.add(socket);
            assertThat(statusOn(socket)).isEqualTo(100);
        }

        assertThat(statusOfUpload(1)).isEqualTo(429);
        assertThat(exchange("GET / HTTP/1.1")).startsWith("HTTP/1.1 200");

        for (Socket socket : stalled) {
            socket.close();
        }
        Awaitility.await().until(() -> statusOfUpload(NettyHttpBodyBudget.MAX_BODY_BYTES) == 100);
    }

    @Test
    void anAnsweredBodyNoLongerCounts() throws IOException {
        String upload = "POST / HTTP/1.1\r\nTransfer-Encoding: chunked\r\n\r\n1\r\na\r\n0\r\n\r\n";
        try (Socket socket = send("")) {
            var answers = new BufferedReader(new InputStreamReader(socket.getInputStream(), StandardCharsets.UTF_8));
            for (int count = 0; count < 20; count++) {
                socket.getOutputStream().write(upload.getBytes(StandardCharsets.UTF_8));
                assertThat(answers.lines()
                                .filter(line -> line.endsWith(".") || line.endsWith("bytes"))
                                .findFirst())
                        .contains("You asked for / with 1 bytes");
            }
        }
    }

    private int statusOfUpload(int bytes) throws IOException {
        try (Socket socket = beginUpload(bytes)) {
            return statusOn(socket);
        }
    }

    private Socket beginUpload(int bytes) throws IOException {
        return send("POST / HTTP/1.1\r\nExpect: 100-continue\r\nContent-Length: " + bytes + "\r\n\r\n");
    }

    private static int statusOn(Socket socket) throws IOException {
        return Integer.parseInt(
                new String(socket.getInputStream().readNBytes(12), StandardCharsets.UTF_8).substring(9));
    }

    private Socket send(String text) throws IOException {
        var socket = new Socket(server.address().host(), server.address().port());
        socket.getOutputStream().write(text.getBytes(StandardCharsets.UTF_8));
        return socket;
    }

    @Test
    void aTakenPortIsNamed() {
        assertThatThrownBy(() ->
                        new NettyHttpServer(server.address(), List.of(), "second", path -> new CompletableFuture<>()))
                .isInstanceOf(StartupException.class)
                .hasMessageContaining(server.address().toString());
    }

    private String exchange(String requestLine) throws IOException {
        return exchange(server, requestLine);
    }

    private static String exchange(NettyHttpServer server, String requestLine) throws IOException {
        try (var socket = new Socket(server.address().host(), server.address().port())) {
            socket.getOutputStream()
                    .write((requestLine + "\r\nConnection: close\r\n\r\n").getBytes(StandardCharsets.UTF_8));
            return new String(socket.getInputStream().readAllBytes(), StandardCharsets.UTF_8);
        }
    }
}
