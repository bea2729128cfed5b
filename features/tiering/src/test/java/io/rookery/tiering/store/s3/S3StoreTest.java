package io.rookery.tiering.store.s3;

import static org.assertj.core.api.Assertions.assertThat;

import io.rookery.runtime.ThreadScheduler;
import io.rookery.tiering.store.ObjectStore;
import io.rookery.tiering.store.ObjectStoreContract;
import io.rookery.tiering.store.ObjectStoreException.Kind;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;
import java.util.Optional;
import java.util.UUID;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledIf;
import org.junit.jupiter.api.io.TempDir;

@EnabledIf(value = "io.rookery.tiering.store.s3.SeaweedServer#isInstalled", disabledReason = SeaweedServer.ABSENT)
class S3StoreTest extends ObjectStoreContract {
    private static SeaweedServer server;

    private final ThreadScheduler scheduler = new ThreadScheduler("test", 1);
    private final S3Location location = server.location("a prefix/" + UUID.randomUUID() + "/");
    private final S3Store store = new S3Store(location, scheduler);

    @BeforeAll
    static void startServer(@TempDir Path folder) throws Exception {
        server = new SeaweedServer(folder).awaitReady();
    }

    @AfterAll
    static void stopServer() throws IOException {
        if (server != null) {
            server.close();
        }
    }

    @AfterEach
    void stop() {
        store.close();
        scheduler.close();
    }

    @Override
    protected ObjectStore store() {
        return store;
    }

    @Test
    void aWrongBucketOrKeyIsNamed() {
        assertThat(refusal("absent", SeaweedServer.KEYS)).contains("The bucket absent", "does not exist");
        assertThat(refusal(SeaweedServer.BUCKET, new S3Location.Keys("unknown-id", "x")))
                .contains("access key's id")
                .doesNotContain("unknown-id");
        assertThat(refusal(SeaweedServer.BUCKET, new S3Location.Keys(SeaweedServer.KEYS.id(), "wrong-secret")))
                .contains("secret access key")
                .doesNotContain("wrong-secret");
    }

    @Test
    void credentialsComeFromAProfile(@TempDir Path folder) throws IOException {
        put("object");
        Path file = Files.writeString(
                folder.resolve("credentials"),
                "[tiering]\naws_access_key_id=%s\naws_secret_access_key=%s\n"
                        .formatted(SeaweedServer.KEYS.id(), SeaweedServer.KEYS.secret()));
        Map<String, String> files = Map.of(
                "aws.sharedCredentialsFile",
                file.toString(),
                "aws.configFile",
                folder.resolve("none").toString());
        files.forEach(System::setProperty);
        try (var known = open(SeaweedServer.BUCKET, Optional.empty(), Optional.of("tiering"));
                var unknown = open(SeaweedServer.BUCKET, Optional.empty(), Optional.of("other"))) {
            assertThat(resultOf(known.list("", "", 9))).containsExactly("object");
            assertThat(failureOf(unknown.list("", "", 9)))
                    .hasMessageContaining("other")
                    .hasMessageContaining("gives no credentials");
        } finally {
            files.keySet().forEach(System::clearProperty);
        }
    }

    private String refusal(String bucket, S3Location.Keys keys) {
        try (var wrong = open(bucket, Optional.of(keys), Optional.empty())) {
            assertThat(failureOf(wrong.get("object")).kind()).isEqualTo(Kind.REFUSED);
            return failureOf(wrong.list("", "", 1)).getMessage();
        }
    }

    private S3Store open(String bucket, Optional<S3Location.Keys> keys, Optional<String> profile) {
        return new S3Store(
                new S3Location(bucket, location.prefix(), location.endpoint(), location.region(), true, keys, profile),
                scheduler);
    }
}
