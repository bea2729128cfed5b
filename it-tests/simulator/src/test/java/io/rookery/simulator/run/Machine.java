package io.rookery.simulator.run;

import io.rookery.console.metrics.BrokerMetrics;
import io.rookery.protocol.TopicPartition;
import io.rookery.registry.MemoryRegistry;
import io.rookery.replication.replica.Replica;
import io.rookery.runtime.MemoryDisk;
import io.rookery.runtime.Scheduler;
import io.rookery.runtime.Simulation;
import io.rookery.simulator.SimulatedCluster;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CompletionStage;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.BiPredicate;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** One broker's host, and the process that runs on it now. It restarts a process that ends, as a supervisor would. */
final class Machine {
    private static final Logger LOG = LoggerFactory.getLogger(Machine.class);
    private static final int LONGEST_OUTAGE_MILLIS = 6000;

    private final int id;
    private final SimulatedCluster cluster;
    private final Scheduler supervisor;
    private final SeededChoices choices;
    private final Histories histories;
    private final List<ReplicaCheck> checks = new ArrayList<>();
    private final List<RottingBytes.Rot> rots = new ArrayList<>();
    private int life;
    private boolean up;
    private boolean gone;
    private boolean stopping;
    private boolean diskIsSpared;
    private boolean diskHasFailed;
    private @Nullable BrokerMetrics metrics;
    private @Nullable Runnable ending;

    Machine(int id, SimulatedCluster cluster, SeededChoices choices, Histories histories) {
        this.histories = histories;
        this.id = id;
        this.cluster = cluster;
        this.supervisor = cluster.simulation.newScheduler();
        this.choices = choices;
    }

    int id() {
        return id;
    }

    String host() {
        return SimulatedCluster.host(id);
    }

    boolean isUp() {
        return up;
    }

    /** Empty until the broker has started. */
    Optional<BrokerMetrics> metrics() {
        return Optional.ofNullable(metrics);
    }

    Optional<Replica> replica(TopicPartition partition) {
        return metrics().flatMap(broker -> broker.replicas().find(partition));
    }

    MemoryRegistry session() {
        return cluster.session(id);
    }

    Simulation.Threads threads() {
        return cluster.threads(id);
    }

    MemoryDisk disk() {
        return cluster.disk(id);
    }

    boolean isGone() {
        return gone;
    }

    /** While it is gone, nothing starts it. */
    void setGone(boolean value) {
        gone = value;
    }

    /** Every byte that has ever rotted here. */
    List<RottingBytes.Rot> rots() {
        return rots;
    }

    void start() {
        if (up || gone) {
            return;
        }
        LOG.info("Starting broker {}", id);
        up = true;
        CompletionStage<?> launch = cluster.launch(id);
        launch.whenComplete((started, failure) -> {
            if (failure == null) {
                metrics = cluster.metrics(id);
                metrics.replicas().onAdded(this::watch);
                checkAfresh();
                cluster.halted(id).thenRun(this::stop);
            } else {
                LOG.warn("Broker {} did not start", id, failure);
                ending = this::exit;
            }
        });
    }

    /** As SIGTERM. */
    void stop() {
        if (metrics != null && !stopping) {
            stopping = true;
            cluster.beginStop(id).whenComplete((stopped, failure) -> {
                if (failure != null) {
                    LOG.warn("Broker {} did not stop cleanly", id, failure);
                }
                ending = this::exit;
            });
        }
    }

    void kill() {
        letSessionAge();
        cluster.kill(id);
        ended();
    }

    void losePower() {
        kill();
        disk().crash(choices.random());
    }

    void loseDisk() {
        kill();
        cluster.replaceDisk(id);
    }

    /** The disk does nothing from the chosen operation on, so the death falls in the middle of a task. */
    void dieAtDiskOperation(int count, Runnable death) {
        var left = new AtomicInteger(count);
        failDiskWhen((operation, path) -> {
            boolean dead = left.decrementAndGet() <= 0;
            if (dead) {
                ending = death;
            }
            return dead;
        });
    }

    void failDiskWhen(BiPredicate<MemoryDisk.Operation, Path> rule) {
        disk().failWhen((operation, path) -> {
            boolean fails = !diskIsSpared && rule.test(operation, path);
            diskHasFailed |= fails;
            return fails;
        });
    }

    /** A directory that has failed comes back only with a restart. */
    void mendDisk() {
        disk().failWhen((operation, path) -> false);
        if (diskHasFailed && metrics == null) {
            kill();
        } else if (diskHasFailed) {
            stop();
        }
    }

    /** Makes the next checks start from the beginning of every log. */
    void checkAfresh() {
        checks.clear();
        metrics.replicas().all().forEach(this::watch);
    }

    /** The action is dropped if the process ends first. */
    void later(long millis, Runnable action) {
        int plannedIn = life;
        supervisor.after(millis, () -> {
            if (life == plannedIn) {
                action.run();
            }
        });
    }

    /** A check's reads must not set off a fault that is meant for the broker. */
    <T> T spare(Supplier<T> reading) {
        diskIsSpared = true;
        try {
            return reading.get();
        } finally {
            diskIsSpared = false;
        }
    }

    void afterTask() {
        spare(() -> {
            checks.forEach(check -> check.run(cluster.simulation.monotonicMillis()));
            return null;
        });
        // A process cannot end inside one of its own tasks.
        if (ending != null) {
            ending.run();
        }
    }

    private void watch(Replica replica) {
        checks.add(new ReplicaCheck(id, replica, histories.of(replica), rots));
    }

    private void exit() {
        letSessionAge();
        cluster.exit(id);
        ended();
    }

    // A session that was suspended would otherwise outlive its process for ever.
    private void letSessionAge() {
        if (!session().isConnected()) {
            session().heal();
            session().cutOff();
        }
    }

    private void ended() {
        LOG.info("The process of broker {} has ended", id);
        life++;
        up = false;
        stopping = false;
        diskHasFailed = false;
        metrics = null;
        checks.clear();
        ending = null;
        later(choices.upTo(LONGEST_OUTAGE_MILLIS), this::start);
    }
}
