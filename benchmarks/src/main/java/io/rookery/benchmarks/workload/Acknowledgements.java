package io.rookery.benchmarks.workload;

import java.util.concurrent.atomic.AtomicReference;
import java.util.concurrent.atomic.LongAdder;
import org.apache.kafka.clients.producer.Callback;
import org.apache.kafka.clients.producer.RecordMetadata;
import org.jspecify.annotations.Nullable;

/** Counts a producer's acknowledgements, and keeps its first failure. */
final class Acknowledgements implements Callback {
    private final LongAdder count = new LongAdder();
    private final AtomicReference<Exception> firstFailure = new AtomicReference<>();

    @Override
    public void onCompletion(RecordMetadata where, @Nullable Exception failure) {
        if (failure == null) {
            count.increment();
        } else {
            firstFailure.compareAndSet(null, failure);
        }
    }

    long count() {
        requireNoFailure();
        return count.sum();
    }

    void requireNoFailure() {
        if (firstFailure.get() != null) {
            throw new IllegalStateException("A write failed", firstFailure.get());
        }
    }
}
