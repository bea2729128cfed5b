package io.rookery.tiering.store;

import java.nio.ByteBuffer;
import java.util.List;
import java.util.concurrent.CompletionStage;

/**
 * A bucket, or a folder that stands for one. Keys are relative to the configured prefix, and consist of ASCII parts of at
 * most 255 characters with a slash between them.
 *
 * <p>Any thread may call, and no call waits or throws. A stage completes on any thread, and always within a bounded
 * time. It fails with an {@link ObjectStoreException}, and a change that fails may have been made all the same. What a
 * successful change has done is durable, and every later read and listing shows it.
 */
public interface ObjectStore extends AutoCloseable {
    /** The most keys in one listing or one deletion. */
    int MAX_KEYS = 1000;

    /**
     * Stores all of the content or nothing. It succeeds only if the bytes that were stored have the content's checksum,
     * which is the evidence on which local segments go. The content is not read after the stage has completed.
     */
    CompletionStage<Void> put(String key, ObjectContent content);

    /** The whole of a small object, in a heap buffer that nobody changes. */
    CompletionStage<ByteBuffer> get(String key);

    /** Exactly these bytes, at least one. An object that ends before them counts as missing. */
    CompletionStage<ByteBuffer> get(String key, long position, int length);

    /** The same bytes, in pieces. The sink has had all of them when the stage succeeds. */
    default CompletionStage<Void> stream(String key, long position, int length, RangeSink sink) {
        return get(key, position, length).thenAccept(bytes -> sink.accept(0, bytes));
    }

    /**
     * The keys under a prefix, at any depth, in ascending order. Fewer than the limit means that there are no more.
     *
     * @param prefix empty, or ending in a slash
     * @param after only greater keys are listed; empty to begin with the first
     */
    CompletionStage<List<String>> list(String prefix, String after, int limit);

    /** A key that does not exist is no failure. */
    CompletionStage<Void> delete(List<String> keys);

    CompletionStage<Void> copy(String sourceKey, String targetKey);

    @Override
    default void close() {}
}
