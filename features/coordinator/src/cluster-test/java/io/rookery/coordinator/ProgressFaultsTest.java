package io.rookery.coordinator;

import static io.rookery.simulator.SimulatedCluster.host;
import static org.assertj.core.api.Assertions.assertThat;

import io.rookery.api.metadata.InternalTopics;
import io.rookery.api.progress.ProgressKey;
import io.rookery.api.progress.ProgressLease;
import io.rookery.api.progress.ProgressOwner;
import io.rookery.api.progress.ProgressStore;
import io.rookery.api.route.ApiErrors;
import io.rookery.protocol.ErrorCode;
import io.rookery.protocol.Uuid;
import io.rookery.runtime.Simulation;
import io.rookery.simulator.ConfigClient;
import io.rookery.simulator.SimulatedCluster;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.Set;
import java.util.TreeMap;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionStage;
import java.util.function.Consumer;
import java.util.stream.IntStream;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/**
 * Leases compete for keys while brokers are killed, paused and cut off, and while the store's topic is compacted with no
 * grace for tombstones. {@code -Drookery.progress.seeds=N} runs more seeds.
 */
class ProgressFaultsTest {
    private static final int STEPS = 150;
    private static final int BROKERS = 3;
    private static final Set<ErrorCode> EXPECTED = Set.of(
            ErrorCode.NONE, ErrorCode.FENCED_STATE_EPOCH, ErrorCode.FENCED_LEADER_EPOCH, ErrorCode.REQUEST_TIMED_OUT);

    private final List<String> violations = new ArrayList<>();
    private final Map<Integer, Process> processes = new TreeMap<>();
    private SimulatedCluster cluster;
    private Simulation simulation;
    private Random random;
    private boolean writing = true;
    private int confirmedWrites;

    static IntStream seeds() {
        return IntStream.range(0, Integer.getInteger("rookery.progress.seeds", 20));
    }

    @ParameterizedTest(name = "seed {0}")
    @MethodSource("seeds")
    void aConfirmedWriteIsNeverLostAndAFencedOneNeverAppears(int seed) {
        cluster = new SimulatedCluster(seed)
                .withoutReplicationSettings()
                .with("rookery.progress.topic.num.partitions", 2)
                .with("log.cleaner.backoff.ms", 1000)
                .with("log.cleaner.dedupe.buffer.size", 1 << 20)
                .with("replica.lag.time.max.ms", 3000);
        simulation = cluster.simulation;
        random = simulation.random();
        for (int broker = 1; broker <= BROKERS; broker++) {
            launch(broker);
            simulation.resultOf(processes.get(broker).started);
        }
        List<Contest> contests = IntStream.range(0, 3).mapToObj(Contest::new).toList();
        simulation.resultOf(cluster.progress(1).read(contests.get(0).key));
        new ConfigClient(cluster)
                .alter(1, "edit topic " + InternalTopics.PROGRESS + " set:segment.ms=500 set:delete.retention.ms=0");
        cluster.network.delayBy(() -> random.nextInt(500) == 0 ? random.nextInt(1000) : random.nextInt(4));

        for (int step = 0; step < STEPS; step++) {
            if (random.nextInt(4) == 0) {
                injectFault(1 + random.nextInt(BROKERS));
            }
            contests.get(random.nextInt(contests.size())).act(1 + random.nextInt(BROKERS));
            simulation.runTasks(random.nextInt(40));
            simulation.runFor(random.nextBoolean() ? 0 : random.nextInt(600));
        }

        endFaults();
        writing = false;
        cluster.runUntil(() -> processes.values().stream().allMatch(Process::isIdle));
        contests.forEach(contest -> contest.open(processes.get(1), ++contest.epoch));
        cluster.runUntil(() -> processes.values().stream().allMatch(Process::isIdle));
        assertThat(violations).isEmpty();
        assertThat(contests).allMatch(contest -> contest.lastOpenedEpoch == contest.epoch);
        assertThat(confirmedWrites).isPositive();
    }

    private void injectFault(int broker) {
        int other = broker % BROKERS + 1;
        if (!cluster.running().contains(broker)) {
            launch(broker);
            return;
        }
        switch (random.nextInt(12)) {
            case 0, 1 -> {
                cluster.kill(broker);
                processes.remove(broker);
            }
            case 2, 3 -> cluster.threads(broker).pause();
            case 4 -> cluster.cutFromPeers(broker);
            case 5 -> {
                cluster.cutFromPeers(broker);
                cluster.session(broker).cutOff();
            }
            case 6 -> cluster.network.cutOneWay(host(broker), host(other));
            case 7 -> cluster.network.resetConnections(host(broker));
            default -> endFaults();
        }
    }

    private void endFaults() {
        cluster.heal();
        cluster.running().forEach(broker -> cluster.threads(broker).resume());
        IntStream.rangeClosed(1, BROKERS)
                .filter(broker -> !cluster.running().contains(broker))
                .forEach(this::launch);
    }

    private void launch(int broker) {
        processes.put(broker, new Process(broker, cluster.launch(broker).toCompletableFuture()));
    }

    /** One run of a broker. Calls are made on its own threads, so a pause or a kill stops them too. */
    private final class Process {
        private final int broker;
        private final CompletableFuture<?> started;
        private final Simulation.Threads threads;
        private int unfinished;

        Process(int broker, CompletableFuture<?> started) {
            this.broker = broker;
            this.started = started;
            threads = cluster.threads(broker);
        }

        boolean isIdle() {
            return started.isDone() && unfinished == 0;
        }

        boolean isRunning() {
            return equals(processes.get(broker));
        }

        void run(Consumer<ProgressStore> task) {
            unfinished++;
            threads.workers().execute(() -> {
                task.accept(cluster.progress(broker));
                unfinished--;
            });
        }

        <T> CompletionStage<?> await(CompletionStage<T> call, Consumer<T> onSuccess) {
            unfinished++;
            return call.thenAccept(onSuccess)
                    .handle((done, failure) -> ApiErrors.of(failure).code())
                    .whenComplete((code, bug) -> {
                        unfinished--;
                        if (bug != null || !EXPECTED.contains(code)) {
                            violations.add("A call ended with " + (bug == null ? code : bug));
                        }
                    });
        }
    }

    /** The calls for one key. */
    private final class Contest {
        private final ProgressKey key;
        private final ProgressHistory history = new ProgressHistory(violations);
        private int epoch;
        private int lastOpenedEpoch;
        private Process replacing;

        Contest(int number) {
            key = new ProgressOwner("test", "owner-" + number).key(new Uuid(1, 1), 0);
        }

        void act(int broker) {
            Process process = processes.get(broker);
            if (process == null || !process.started.isDone()) {
                return;
            }
            switch (random.nextInt(8)) {
                case 0, 1, 2 -> open(process, ++epoch);
                case 3, 4 -> open(process, epoch);
                case 5 -> open(process, Math.max(0, epoch - 1));
                case 6 -> replace(process);
                default -> read(process);
            }
        }

        void open(Process process, int inEpoch) {
            process.run(store -> {
                ProgressHistory.Start start = history.start();
                process.await(store.open(key, inEpoch), opened -> {
                    lastOpenedEpoch = inEpoch;
                    keepWriting(process, opened.lease(), history.opened(start, inEpoch, opened.entries()));
                });
            });
        }

        private void read(Process process) {
            process.run(store -> {
                ProgressHistory.Start start = history.start();
                process.await(store.read(key), entries -> history.read(start, entries));
            });
        }

        private void replace(Process process) {
            if (replacing != null && replacing.isRunning()) {
                return;
            }
            replacing = process;
            ProgressHistory.Version version = history.replacement(random);
            process.run(store -> process.await(store.replace(key, version.entries), done -> history.confirmed(version))
                    .thenRun(() -> replacing = null));
        }

        private void keepWriting(Process process, ProgressLease lease, ProgressHistory.Writer writer) {
            if (!writing || lease.lost().toCompletableFuture().isDone()) {
                return;
            }
            ProgressHistory.Write write = history.write(writer, random);
            process.await(lease.write(write.puts(), write.deletes()), done -> {
                confirmedWrites++;
                history.confirmed(write.after());
            });
            process.threads.after(
                    random.nextBoolean() ? random.nextInt(5) : random.nextInt(200),
                    () -> keepWriting(process, lease, writer));
        }
    }
}
