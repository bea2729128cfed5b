package io.rookery.tiering.status;

import io.rookery.api.metrics.MetricSink;
import io.rookery.tiering.store.ObjectContent;
import io.rookery.tiering.store.ObjectStore;
import io.rookery.tiering.store.ObjectStoreException;
import io.rookery.tiering.store.RangeSink;
import java.nio.ByteBuffer;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.concurrent.CompletionStage;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Consumer;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** Counts what a broker asks of its store. */
public final class CountingStore implements ObjectStore {
    private enum Operation {
        PUT,
        GET,
        LIST,
        DELETE,
        COPY
    }

    private final ObjectStore store;
    private final Map<Operation, Long> requests = new ConcurrentHashMap<>();
    private final Map<Operation, Long> failures = new ConcurrentHashMap<>();
    private final AtomicLong uploadedBytes = new AtomicLong();
    private final AtomicLong downloadedBytes = new AtomicLong();

    public CountingStore(ObjectStore store) {
        this.store = store;
    }

    @Override
    public CompletionStage<Void> put(String key, ObjectContent content) {
        return count(Operation.PUT, store.put(key, content), stored -> uploadedBytes.addAndGet(content.size()));
    }

    @Override
    public CompletionStage<ByteBuffer> get(String key) {
        return count(Operation.GET, store.get(key), bytes -> downloadedBytes.addAndGet(bytes.remaining()));
    }

    @Override
    public CompletionStage<ByteBuffer> get(String key, long position, int length) {
        return count(Operation.GET, store.get(key, position, length), bytes -> downloadedBytes.addAndGet(length));
    }

    @Override
    public CompletionStage<Void> stream(String key, long position, int length, RangeSink sink) {
        return count(
                Operation.GET, store.stream(key, position, length, sink), done -> downloadedBytes.addAndGet(length));
    }

    @Override
    public CompletionStage<List<String>> list(String prefix, String after, int limit) {
        return count(Operation.LIST, store.list(prefix, after, limit), keys -> {});
    }

    @Override
    public CompletionStage<Void> delete(List<String> keys) {
        return count(Operation.DELETE, store.delete(keys), deleted -> {});
    }

    @Override
    public CompletionStage<Void> copy(String sourceKey, String targetKey) {
        return count(Operation.COPY, store.copy(sourceKey, targetKey), copied -> {});
    }

    void report(MetricSink sink) {
        sink.labelledCounters(
                "rookery_remote_requests",
                "Requests to remote storage, without the client's retries.",
                byOperation(requests));
        sink.labelledCounters(
                "rookery_remote_failures",
                "Those that have failed, other than for a missing object.",
                byOperation(failures));
        sink.counter("rookery_remote_uploaded_bytes", "Bytes that remote storage has taken.", uploadedBytes.get());
        sink.counter(
                "rookery_remote_downloaded_bytes",
                "Bytes that have been read from remote storage.",
                downloadedBytes.get());
    }

    private <T> CompletionStage<T> count(Operation operation, CompletionStage<T> request, Consumer<T> onSuccess) {
        requests.merge(operation, 1L, Long::sum);
        return request.whenComplete((result, failure) -> {
            if (failure == null) {
                onSuccess.accept(result);
            } else if (!ObjectStoreException.isMissing(failure)) {
                failures.merge(operation, 1L, Long::sum);
            }
        });
    }

    private static Map<Map<String, String>, Long> byOperation(Map<Operation, Long> counts) {
        return Stream.of(Operation.values())
                .collect(Collectors.toMap(
                        operation -> Map.of("operation", operation.name().toLowerCase(Locale.ROOT)),
                        operation -> counts.getOrDefault(operation, 0L)));
    }
}
