package io.rookery.registry;

import static java.util.concurrent.CompletableFuture.completedFuture;

import io.rookery.runtime.Stages;
import java.util.Collections;
import java.util.List;
import java.util.NavigableMap;
import java.util.Optional;
import java.util.TreeMap;
import java.util.concurrent.CompletionStage;
import java.util.concurrent.Executor;
import java.util.function.Consumer;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** A copy of some znodes that follows their notices. Each new state is published whole, and never changes. */
public final class ZnodeCache<K extends Comparable<K>, V> implements NoticeWatch.Listener<K> {
    private static final Logger LOG = LoggerFactory.getLogger(ZnodeCache.class);

    /** What is cached. */
    public interface Source<K, V> {
        /** The listener hears of every change that is announced after the stage has completed. */
        CompletionStage<?> watch(NoticeWatch.Listener<K> listener);

        /** Every key that has a node. */
        CompletionStage<List<K>> keys();

        /** Empty if the node is missing, or holds nothing. */
        CompletionStage<Optional<V>> read(K key);
    }

    private final String subject;
    private final Source<K, V> source;
    private final Executor workers;
    private final Consumer<NavigableMap<K, V>> publisher;
    private volatile NavigableMap<K, V> state = new TreeMap<>();
    private CompletionStage<Void> lastReading = completedFuture(null);

    /** The subject names the contents in the log. */
    public ZnodeCache(String subject, Source<K, V> source, Executor workers, Consumer<NavigableMap<K, V>> publisher) {
        this.subject = subject;
        this.source = source;
        this.workers = workers;
        this.publisher = publisher;
    }

    /** Completes once the first state is published. */
    public CompletionStage<Void> start() {
        return source.watch(this).thenCompose(watching -> reload());
    }

    /** Reads the keys again, without waiting for their notices. */
    public CompletionStage<Void> refresh(List<K> keys) {
        return inTurn(() -> read(keys, state));
    }

    @Override
    public void changed(List<K> keys) {
        refresh(keys).exceptionally(this::report);
    }

    @Override
    public void anyMayHaveChanged() {
        reload().exceptionally(this::report);
    }

    private CompletionStage<Void> reload() {
        return inTurn(() -> source.keys().thenCompose(keys -> read(keys, new TreeMap<>())));
    }

    private CompletionStage<Void> read(List<K> keys, NavigableMap<K, V> base) {
        return Stages.all(keys.stream().map(source::read).toList())
                .thenAcceptAsync(
                        values -> {
                            var next = new TreeMap<>(base);
                            for (int at = 0; at < keys.size(); at++) {
                                K key = keys.get(at);
                                values.get(at).ifPresentOrElse(value -> next.put(key, value), () -> next.remove(key));
                            }
                            state = next;
                            publisher.accept(Collections.unmodifiableNavigableMap(next));
                        },
                        workers);
    }

    // If two readings overlapped, the older could be applied last.
    private synchronized CompletionStage<Void> inTurn(Supplier<CompletionStage<Void>> reading) {
        lastReading = lastReading.exceptionally(reported -> null).thenComposeAsync(done -> reading.get(), workers);
        return lastReading;
    }

    private @Nullable Void report(Throwable failure) {
        if (!(Stages.cause(failure) instanceof RegistryClosedException)) {
            LOG.error(
                    "Could not read the changed {}, so the earlier ones stay in force: {}",
                    subject,
                    Stages.cause(failure).getMessage());
        }
        return null;
    }
}
