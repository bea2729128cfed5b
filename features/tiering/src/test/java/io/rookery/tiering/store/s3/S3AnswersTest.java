package io.rookery.tiering.store.s3;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.sun.net.httpserver.HttpExchange;
import com.sun.net.httpserver.HttpServer;
import io.rookery.runtime.Stages;
import io.rookery.runtime.ThreadScheduler;
import io.rookery.tiering.store.ObjectContent;
import io.rookery.tiering.store.ObjectStoreException;
import io.rookery.tiering.store.ObjectStoreException.Kind;
import java.io.IOException;
import java.net.InetSocketAddress;
import java.net.URI;
import java.nio.ByteBuffer;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Queue;
import java.util.concurrent.CompletionStage;
import java.util.concurrent.ConcurrentLinkedQueue;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;

/** Answers that other servers give, and that SeaweedFS cannot be made to give. */
class S3AnswersTest {
    private static final ObjectContent ABC = ObjectContent.of("abc".getBytes(UTF_8));

    private record Answer(int status, String body, Map<String, String> headers) {}

    private final ThreadScheduler scheduler = new ThreadScheduler("test", 1);
    private final Queue<Answer> answers = new ConcurrentLinkedQueue<>();
    private final HttpServer server;
    private final S3Store store;

    S3AnswersTest() throws IOException {
        server = HttpServer.create(new InetSocketAddress("127.0.0.1", 0), 0);
        server.createContext("/", this::serve);
        server.start();
        var endpoint = URI.create("http://127.0.0.1:" + server.getAddress().getPort());
        store = new S3Store(
                new S3Location(
                        "bucket",
                        "",
                        Optional.of(endpoint),
                        Optional.of("us-east-1"),
                        true,
                        Optional.of(SeaweedServer.KEYS),
                        Optional.empty()),
                scheduler);
    }

    @AfterEach
    void stop() {
        store.close();
        server.stop(0);
        scheduler.close();
        assertThat(answers).as("answers that no request has asked for").isEmpty();
    }

    @Test
    void anUploadIsProvedByItsChecksumOrItsEntityTag() {
        answers.add(new Answer(200, "", Map.of("ETag", "\"900150983cd24fb0d6963f7d28e17f72\"")));
        assertThat(store.put("key", ABC)).succeedsWithin(Duration.ofSeconds(30));

        answers.add(new Answer(200, "", Map.of("x-amz-checksum-crc32c", "Nks/tw==")));
        assertThat(store.put("key", ABC)).succeedsWithin(Duration.ofSeconds(30));
    }

    @Test
    void anUploadWithoutProofIsReadBack() {
        answer(200, "");
        answer(206, "abc");
        assertThat(store.put("key", ABC)).succeedsWithin(Duration.ofSeconds(30));

        answer(200, "");
        answer(206, "abd");
        assertThat(failureOf(store.put("key", ABC))).hasMessageContaining("other bytes");
    }

    @Test
    void aBusyServerIsAskedAgain() {
        answer(500, "<Error><Code>InternalError</Code></Error>");
        answer(206, "abc");

        assertThat(store.get("key", 0, 3).toCompletableFuture().join())
                .isEqualTo(ByteBuffer.wrap("abc".getBytes(UTF_8)));
    }

    @Test
    void aBare404DoesNotSayThatTheObjectIsMissing() {
        answer(404, "Not found");

        assertThat(failureOf(store.get("key")).kind()).isEqualTo(Kind.REFUSED);
    }

    @Test
    void aServerThatIgnoresRangesIsNamed() {
        answer(200, "abcdef");

        assertThat(failureOf(store.get("key", 1, 2))).hasMessageContaining("must support ranges");
    }

    @Test
    void aServersWordsAreNotPassedOn() {
        answer(
                400,
                "<Error><Code>InvalidToken</Code><Message>%s</Message></Error>".formatted(SeaweedServer.KEYS.secret()));

        assertThat(failureOf(store.get("key")))
                .hasMessageEndingWith("has answered InvalidToken.")
                .hasNoCause();
    }

    @Test
    void aShortPageIsFollowedUp() {
        answer(
                200,
                "<ListBucketResult><IsTruncated>true</IsTruncated><NextContinuationToken>t</NextContinuationToken><Contents><Key>a/</Key></Contents></ListBucketResult>");
        answer(
                200,
                "<ListBucketResult><IsTruncated>false</IsTruncated><Contents><Key>a/1</Key></Contents></ListBucketResult>");

        assertThat(store.list("a/", "", 5).toCompletableFuture().join()).containsExactly("a/1");
    }

    @Test
    void aDeletionThatSkipsAKeyFails() {
        answer(200, "<DeleteResult><Error><Key>b</Key><Code>AccessDenied</Code></Error></DeleteResult>");

        assertThat(failureOf(store.delete(List.of("a", "b")))).hasMessageContaining("denies access");
    }

    private void answer(int status, String body) {
        answers.add(new Answer(status, body, Map.of()));
    }

    private void serve(HttpExchange exchange) throws IOException {
        try (exchange) {
            exchange.getRequestBody().readAllBytes();
            Answer answer = answers.remove();
            answer.headers().forEach(exchange.getResponseHeaders()::add);
            byte[] body = answer.body().getBytes(UTF_8);
            exchange.sendResponseHeaders(answer.status(), body.length == 0 ? -1 : body.length);
            exchange.getResponseBody().write(body);
        }
    }

    private static ObjectStoreException failureOf(CompletionStage<?> stage) {
        return (ObjectStoreException) stage.handle((result, failure) -> Stages.cause(failure))
                .toCompletableFuture()
                .join();
    }
}
