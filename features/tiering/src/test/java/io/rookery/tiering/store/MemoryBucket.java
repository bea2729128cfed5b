package io.rookery.tiering.store;

import static java.util.concurrent.CompletableFuture.failedFuture;
import static org.assertj.core.api.Assertions.assertThat;

import io.rookery.runtime.Scheduler;
import io.rookery.runtime.Simulation;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.TreeMap;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionStage;
import java.util.function.Function;
import java.util.function.Supplier;
import java.util.function.ToLongFunction;

/** A bucket on simulated time, which can be told to fail, to delay and to lose replies. */
public final class MemoryBucket {
    public enum Operation {
        PUT,
        GET,
        LIST,
        DELETE,
        COPY
    }

    public enum Outcome {
        WORKS,
        FAILS,
        IS_REFUSED,
        /** It is carried out, but the caller hears of a failure. */
        LOSES_REPLY
    }

    public record Request(String client, Operation operation, String key) {}

    private final Scheduler wire;
    private final NavigableMap<String, byte[]> objects = new TreeMap<>();
    private final Map<Operation, Integer> requests = new EnumMap<>(Operation.class);
    private Function<Request, Outcome> outcomes = request -> Outcome.WORKS;
    private ToLongFunction<Request> delays = request -> 0;

    public MemoryBucket(Simulation simulation) {
        wire = simulation.newScheduler();
    }

    /** Its replies arrive on these threads, and so end with them. A request that has left outlives them. */
    public ObjectStore connect(String client, Scheduler threads) {
        return new Connection(client, threads);
    }

    /** The rule is asked when a request arrives. */
    public void decideBy(Function<Request, Outcome> rule) {
        outcomes = rule;
    }

    /** The rule is asked for the way there, and again for the way back. */
    public void delayBy(ToLongFunction<Request> millis) {
        delays = millis;
    }

    public void heal() {
        outcomes = request -> Outcome.WORKS;
        delays = request -> 0;
    }

    /** A test may change them. */
    public NavigableMap<String, byte[]> objects() {
        return objects;
    }

    public List<String> keysWith(String part) {
        return objects.keySet().stream().filter(key -> key.contains(part)).toList();
    }

    public int requests(Operation operation) {
        return requests.getOrDefault(operation, 0);
    }

    private byte[] find(String key) {
        byte[] found = objects.get(key);
        if (found == null) {
            throw ObjectStoreException.missing(key);
        }
        return found;
    }

    private <T> T serve(Request request, Supplier<T> work) {
        requests.merge(request.operation(), 1, Integer::sum);
        Outcome outcome = outcomes.apply(request);
        if (outcome == Outcome.IS_REFUSED) {
            throw new ObjectStoreException(ObjectStoreException.Kind.REFUSED, "The bucket denies access.");
        }
        T result = outcome == Outcome.FAILS ? null : work.get();
        if (outcome != Outcome.WORKS) {
            throw passing("The bucket does not answer.");
        }
        return result;
    }

    private static ObjectStoreException passing(String message) {
        return new ObjectStoreException(ObjectStoreException.Kind.PASSING, message);
    }

    private final class Connection implements ObjectStore {
        private final String client;
        private final Scheduler threads;

        Connection(String client, Scheduler threads) {
            this.client = client;
            this.threads = threads;
        }

        @Override
        public CompletionStage<Void> put(String key, ObjectContent content) {
            byte[] bytes = new byte[Math.toIntExact(content.size())];
            try {
                content.read(ByteBuffer.wrap(bytes), 0);
            } catch (IOException failure) {
                return failedFuture(passing("The content cannot be read: " + failure));
            }
            int expected = content.crc32c();
            return change(Operation.PUT, key, () -> {
                if (ObjectContent.of(bytes).crc32c() != expected) {
                    throw passing("The content has another checksum.");
                }
                objects.put(key, bytes);
            });
        }

        @Override
        public CompletionStage<ByteBuffer> get(String key) {
            return call(Operation.GET, key, () -> ByteBuffer.wrap(find(key).clone()));
        }

        @Override
        public CompletionStage<ByteBuffer> get(String key, long position, int length) {
            assertThat(length).isPositive();
            return call(Operation.GET, key, () -> {
                if (position + length > find(key).length) {
                    throw ObjectStoreException.missing(key);
                }
                return ByteBuffer.wrap(Arrays.copyOfRange(find(key), (int) position, (int) position + length));
            });
        }

        @Override
        public CompletionStage<List<String>> list(String prefix, String after, int limit) {
            return call(
                    Operation.LIST,
                    prefix,
                    () -> objects.tailMap(prefix).keySet().stream()
                            .takeWhile(key -> key.startsWith(prefix))
                            .filter(key -> key.compareTo(after) > 0)
                            .limit(limit)
                            .toList());
        }

        @Override
        public CompletionStage<Void> delete(List<String> keys) {
            assertThat(keys).hasSizeBetween(1, MAX_KEYS);
            return change(Operation.DELETE, keys.get(0), () -> keys.forEach(objects::remove));
        }

        @Override
        public CompletionStage<Void> copy(String sourceKey, String targetKey) {
            return change(
                    Operation.COPY,
                    targetKey,
                    () -> objects.put(targetKey, find(sourceKey).clone()));
        }

        private CompletionStage<Void> change(Operation operation, String key, Runnable work) {
            return call(operation, key, () -> {
                work.run();
                return null;
            });
        }

        private <T> CompletionStage<T> call(Operation operation, String key, Supplier<T> work) {
            var request = new Request(client, operation, key);
            var reply = new CompletableFuture<T>();
            wire.after(delays.applyAsLong(request), () -> {
                Runnable answer;
                try {
                    T result = serve(request, work);
                    answer = () -> reply.complete(result);
                } catch (ObjectStoreException failure) {
                    answer = () -> reply.completeExceptionally(failure);
                }
                threads.after(delays.applyAsLong(request), answer);
            });
            return reply;
        }
    }
}
