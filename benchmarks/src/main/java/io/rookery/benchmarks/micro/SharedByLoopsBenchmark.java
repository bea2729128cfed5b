package io.rookery.benchmarks.micro;

import io.netty.buffer.PooledByteBufAllocator;
import io.rookery.protocol.ErrorCode;
import io.rookery.protocol.LeaderAndEpoch;
import io.rookery.protocol.TopicPartition;
import io.rookery.protocol.Uuid;
import io.rookery.protocol.message.FetchRequest;
import io.rookery.protocol.message.FetchResponse;
import io.rookery.replication.fetch.FetchLimits;
import io.rookery.replication.fetch.FetchListener;
import io.rookery.replication.fetch.FetchOrigin;
import io.rookery.replication.fetch.FetchService;
import io.rookery.replication.replica.ClusterView;
import io.rookery.replication.replica.Replicas;
import io.rookery.runtime.Environment;
import io.rookery.runtime.StripedCounter;
import io.rookery.runtime.SystemClock;
import io.rookery.runtime.ThreadScheduler;
import java.util.List;
import java.util.Optional;
import java.util.Random;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicLong;
import org.openjdk.jmh.annotations.Benchmark;
import org.openjdk.jmh.annotations.OperationsPerInvocation;
import org.openjdk.jmh.annotations.OutputTimeUnit;
import org.openjdk.jmh.annotations.Scope;
import org.openjdk.jmh.annotations.Setup;
import org.openjdk.jmh.annotations.State;
import org.openjdk.jmh.annotations.TearDown;
import org.openjdk.jmh.annotations.Threads;

/**
 * What a request does to the things that all event loops share, from 16 threads. With a core for each, what scales
 * gives 16 times its rate under {@code -t 1}.
 */
@State(Scope.Benchmark)
@Threads(16)
@OutputTimeUnit(TimeUnit.MICROSECONDS)
public class SharedByLoopsBenchmark {
    private static final int LIMIT_BYTES = 200 << 20;
    private static final int FRAME_BYTES = 16 << 10;
    private static final int FETCH_VERSION = 12;
    private static final int TASKS_PER_WAIT = 64;

    private final ThreadScheduler scheduler = new ThreadScheduler("benchmark", 1);
    private final StripedCounter striped = StripedCounter.forLimit(LIMIT_BYTES);
    private final AtomicLong atomic = new AtomicLong();
    private final FetchService fetches = new FetchService(
            new FetchLimits(LIMIT_BYTES, 1000, false),
            new Replicas(new NoCluster(), partition -> false),
            new NoCluster(),
            new Environment(new SystemClock(), scheduler, new Random(1)));

    /** One thread's fetch session. It has no partition, so that a fetch does little but find it. */
    @State(Scope.Thread)
    public static class OwnSession {
        private int id;
        private int epoch;

        @Setup
        public void open(SharedByLoopsBenchmark shared) {
            id = shared.fetch(FetchRequest.builder()
                            .sessionEpoch(0)
                            .topics(List.of(FetchRequest.Topic.DEFAULT))
                            .build())
                    .sessionId();
        }
    }

    @TearDown
    public void close() {
        scheduler.close();
    }

    /** As a write that waits for its replicas does, and a fetch that waits for records. */
    @Benchmark
    public void startAndCancelTimeOut() {
        scheduler.after(30_000, () -> {}).cancel();
    }

    @Benchmark
    public FetchResponse resumeFetchSession(OwnSession session) {
        FetchResponse response = fetch(FetchRequest.builder()
                .sessionId(session.id)
                .sessionEpoch(++session.epoch)
                .build());
        if (response.errorCode() != ErrorCode.NONE) {
            throw new IllegalStateException("The session has ended with " + response.errorCode());
        }
        return response;
    }

    /** As the budgets for memory and the count of a disk's free bytes do. */
    @Benchmark
    public boolean takeFromStripedBudget() {
        striped.add(FRAME_BYTES);
        boolean isSpent = striped.isAbove(LIMIT_BYTES);
        striped.add(-FRAME_BYTES);
        return isSpent;
    }

    /** For comparison. */
    @Benchmark
    public boolean takeFromAtomicBudget() {
        boolean isSpent = atomic.addAndGet(FRAME_BYTES) > LIMIT_BYTES;
        atomic.addAndGet(-FRAME_BYTES);
        return isSpent;
    }

    @Benchmark
    public boolean allocateFrame() {
        return PooledByteBufAllocator.DEFAULT.directBuffer(FRAME_BYTES).release();
    }

    @Benchmark
    @OperationsPerInvocation(TASKS_PER_WAIT)
    public void handOverToWorkers() {
        for (int task = 1; task < TASKS_PER_WAIT; task++) {
            scheduler.workers().execute(() -> {});
        }
        CompletableFuture.runAsync(() -> {}, scheduler.workers()).join();
    }

    private FetchResponse fetch(FetchRequest request) {
        return fetches.fetch(request, FETCH_VERSION, FetchOrigin.UNCHECKED, FetchListener.NONE, Runnable::run)
                .response()
                .toCompletableFuture()
                .join();
    }

    private static final class NoCluster implements ClusterView {
        @Override
        public Optional<String> topicName(Uuid topicId) {
            return Optional.empty();
        }

        @Override
        public Optional<LeaderAndEpoch> termOf(TopicPartition partition) {
            return Optional.empty();
        }

        @Override
        public List<Integer> isrOf(TopicPartition partition) {
            return List.of();
        }

        @Override
        public int replicaCountOf(TopicPartition partition) {
            return 0;
        }

        @Override
        public Optional<String> rackOf(int brokerId) {
            return Optional.empty();
        }

        @Override
        public boolean isLive(int brokerId) {
            return false;
        }
    }
}
