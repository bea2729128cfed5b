package io.rookery.tiering.store;

import static org.assertj.core.api.Assertions.assertThat;

import io.rookery.runtime.Stages;
import io.rookery.tiering.store.ObjectStoreException.Kind;
import java.nio.ByteBuffer;
import java.util.List;
import java.util.Random;
import java.util.concurrent.CompletionStage;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

/** What every store must do. Each test has an empty one. */
public abstract class ObjectStoreContract {
    private static final String FOLDER = "my%2Ecluster/.orders+a-_b/0/";

    protected abstract ObjectStore store();

    protected <T> T resultOf(CompletionStage<T> stage) {
        return stage.toCompletableFuture().join();
    }

    protected ObjectStoreException failureOf(CompletionStage<?> stage) {
        Throwable failure = resultOf(stage.handle((result, thrown) -> thrown));
        assertThat(failure).isNotNull();
        return (ObjectStoreException) Stages.cause(failure);
    }

    protected static byte[] bytes(int count) {
        byte[] bytes = new byte[count];
        new Random(count).nextBytes(bytes);
        return bytes;
    }

    @Test
    void anObjectIsReadWholeAndInRanges() {
        byte[] bytes = bytes(5_000_003);
        resultOf(store().put(FOLDER + "large", ObjectContent.of(bytes)));
        resultOf(store().put(FOLDER + "empty", ObjectContent.of(new byte[0])));

        assertThat(resultOf(store().get(FOLDER + "large"))).isEqualTo(ByteBuffer.wrap(bytes));
        assertThat(resultOf(store().get(FOLDER + "large", 7, 4_500_000)))
                .isEqualTo(ByteBuffer.wrap(bytes, 7, 4_500_000));
        assertThat(resultOf(store().get(FOLDER + "large", 5_000_002, 1)))
                .isEqualTo(ByteBuffer.wrap(bytes, 5_000_002, 1));
        assertThat(resultOf(store().get(FOLDER + "empty")).remaining()).isZero();
    }

    @Test
    void aRangeIsStreamedInOrder() {
        byte[] bytes = bytes(1_000_003);
        resultOf(store().put("large", ObjectContent.of(bytes)));
        ByteBuffer streamed = ByteBuffer.allocate(900_000);

        resultOf(store().stream("large", 7, 900_000, (at, piece) -> {
            assertThat(at).isEqualTo(streamed.position());
            streamed.put(piece);
        }));

        assertThat(streamed.flip()).isEqualTo(ByteBuffer.wrap(bytes, 7, 900_000));
        assertThat(failureOf(store().stream("large", 1_000_000, 4, (at, piece) -> {}))
                        .kind())
                .isEqualTo(Kind.MISSING);
    }

    @Test
    void whatIsNotThereIsMissing() {
        put("short");

        assertThat(List.of(
                        store().get("none"),
                        store().get("none", 0, 1),
                        store().get("short", 5, 6),
                        store().get("short", 10, 1)))
                .allSatisfy(read -> assertThat(failureOf(read).kind()).isEqualTo(Kind.MISSING));
        assertThat(failureOf(store().copy("none", "copy")).kind()).isEqualTo(Kind.MISSING);
        assertThat(keys("")).containsExactly("short");
    }

    @Test
    void contentThatFailsItsChecksumReplacesNothing() {
        put("kept");
        byte[] bytes = bytes(600_000);
        ObjectContent content = ObjectContent.of(bytes);
        bytes[3]++;

        assertThat(failureOf(store().put("kept", content))).hasMessageContaining("checksum");
        assertThat(failureOf(store().put("new", content)).kind()).isEqualTo(Kind.PASSING);

        assertThat(keys("")).containsExactly("kept");
        assertThat(resultOf(store().get("kept"))).isEqualTo(ByteBuffer.wrap(bytes(10)));
    }

    @Test
    void keysAreListedInOrderAndInPages() {
        List<String> keys = List.of(
                FOLDER + "heads/1",
                FOLDER + "heads/2",
                FOLDER + "pages/1",
                FOLDER + "segments/1",
                FOLDER + "segments/2");
        keys.forEach(this::put);
        put("my%2Ecluster/.orders+a-_b/01/heads/1");
        put("other/1");

        assertThat(keys(FOLDER)).isEqualTo(keys);
        assertThat(resultOf(store().list(FOLDER, "", 2))).isEqualTo(keys.subList(0, 2));
        assertThat(resultOf(store().list(FOLDER, keys.get(1), 2))).isEqualTo(keys.subList(2, 4));
        assertThat(resultOf(store().list(FOLDER, keys.get(3), 2))).isEqualTo(keys.subList(4, 5));
        assertThat(resultOf(store().list(FOLDER, FOLDER + "heads/~", 1))).containsExactly(FOLDER + "pages/1");
        assertThat(resultOf(store().list(FOLDER, FOLDER + "seg", 1))).containsExactly(FOLDER + "segments/1");
        assertThat(keys("")).hasSize(7);
        assertThat(keys("nothing/")).isEmpty();
    }

    @Test
    void deletingWhatIsGoneIsNoFailure() {
        Stream.of("a", "b", "c", "d").map(name -> FOLDER + name).forEach(this::put);

        resultOf(store().delete(List.of(FOLDER + "a")));
        resultOf(store().delete(List.of("never/there")));
        resultOf(store().delete(List.of(FOLDER + "a", FOLDER + "b", FOLDER + "c", "never/there")));

        assertThat(keys("")).containsExactly(FOLDER + "d");
    }

    @Test
    void aCopyOutlivesItsSource() {
        resultOf(store().put(FOLDER + "source", ObjectContent.of(bytes(700_000))));

        resultOf(store().copy(FOLDER + "source", "new/t+1/0/copy"));
        resultOf(store().delete(List.of(FOLDER + "source")));

        assertThat(resultOf(store().get("new/t+1/0/copy"))).isEqualTo(ByteBuffer.wrap(bytes(700_000)));
    }

    protected void put(String key) {
        resultOf(store().put(key, ObjectContent.of(bytes(10))));
    }

    protected List<String> keys(String prefix) {
        return resultOf(store().list(prefix, "", ObjectStore.MAX_KEYS));
    }
}
