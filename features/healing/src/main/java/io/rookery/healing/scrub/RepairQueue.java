package io.rookery.healing.scrub;

import io.rookery.api.BrokerContext;
import io.rookery.api.metadata.ClusterSnapshot;
import io.rookery.log.DamagedRange;
import io.rookery.log.manager.LogManager;
import io.rookery.log.repair.LogRepair;
import io.rookery.protocol.Impairment;
import io.rookery.protocol.TopicPartition;
import io.rookery.protocol.message.DescribeDamageResponse;
import io.rookery.replication.ReplicaManager;
import io.rookery.replication.replica.Replica;
import io.rookery.runtime.Timer;
import java.util.ArrayDeque;
import java.util.Comparator;
import java.util.Deque;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionStage;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.Executor;

/**
 * Marks the replicas that storage finds damaged, and tries to mend them, a few at a time and again after a pause. It
 * does nothing while all are whole. Its lane owns its state, but any thread may call it.
 */
final class RepairQueue implements AutoCloseable {
    private static final int MAX_RUNNING = 4;
    private static final long FIRST_PAUSE_MILLIS = 100;
    private static final long MAX_PAUSE_MILLIS = 10_000;
    private static final long MAX_PAUSE_WITHOUT_COPY_MILLIS = 60_000;

    private record SkipOrder(List<DamagedRange> ranges, CompletableFuture<ReplicaRepair.Outcome> done) {}

    private static final class Entry {
        final ReplicaRepair repair;
        final Deque<SkipOrder> orders = new ArrayDeque<>();
        Timer timer = Timer.NONE;
        long pauseMillis = FIRST_PAUSE_MILLIS;
        boolean running;

        Entry(ReplicaRepair repair) {
            this.repair = repair;
        }
    }

    private final BrokerContext context;
    private final LogManager logs;
    private final ReplicaManager replicas;
    private final RepairCounts counts;
    private final Executor lane;
    private final Map<TopicPartition, Entry> entries = new ConcurrentHashMap<>();
    private final Set<Entry> due = new LinkedHashSet<>();
    private int running;
    private volatile boolean closed;

    RepairQueue(BrokerContext context, LogManager logs, ReplicaManager replicas, RepairCounts counts) {
        this.context = context;
        this.logs = logs;
        this.replicas = replicas;
        this.counts = counts;
        lane = context.scheduler().lane("repair");
        logs.damageNotices().sendTo(id -> replicas.replicas().find(id).ifPresent(this::onNotice));
        // The load, or an earlier run, may have found damage before the log had a replica.
        replicas.replicas().onAdded(replica -> {
            if (repairOf(replica).filter(LogRepair::isNeeded).isPresent()) {
                onNotice(replica);
            }
        });
        context.metadata().onChange(this::onMetadata);
    }

    /** Also a range that has only just been found, whose repair is yet to begin. */
    List<DescribeDamageResponse.Range> describe() {
        return entries.values().stream()
                .filter(entry -> entry.repair.isNeeded())
                .map(entry -> entry.repair)
                .sorted(Comparator.comparing(repair -> repair.replica().id()))
                .flatMap(repair -> repair.describe().stream())
                .toList();
    }

    /** Makes one more attempt, in which these offsets are given up if no copy of them turns up. */
    CompletionStage<ReplicaRepair.Outcome> skip(TopicPartition id, List<DamagedRange> ranges) {
        var done = new CompletableFuture<ReplicaRepair.Outcome>();
        lane.execute(() -> {
            Entry entry = entries.get(id);
            if (entry == null) {
                done.complete(ReplicaRepair.Outcome.NONE);
            } else {
                entry.orders.add(new SkipOrder(ranges, done));
                hurry(entry);
            }
        });
        return done;
    }

    @Override
    public void close() {
        closed = true;
    }

    /** Called under the log's locks, which come after the replica's. */
    private void onNotice(Replica replica) {
        repairOf(replica)
                .ifPresent(own -> entries.compute(
                        replica.id(),
                        (id, known) -> known != null && known.repair.replica() == replica
                                ? known
                                : new Entry(new ReplicaRepair(context, replica, own, counts, lane))));
        // Not on the lane, which may be busy with another segment for seconds.
        context.scheduler().workers().execute(() -> mark(replica));
        lane.execute(() -> Optional.ofNullable(entries.get(replica.id())).ifPresent(this::hurry));
    }

    private synchronized void mark(Replica replica) {
        boolean damaged =
                repairOf(replica).filter(own -> !own.damage().isEmpty()).isPresent();
        if (damaged != replica.isImpaired(Impairment.DAMAGED)) {
            replicas.setImpaired(replica, Impairment.DAMAGED, damaged);
        }
    }

    private void onMetadata(ClusterSnapshot before, ClusterSnapshot after) {
        new TreeMap<>(entries).forEach((id, entry) -> {
            if (!before.brokers().equals(after.brokers())
                    || !before.partition(id).equals(after.partition(id))) {
                lane.execute(() -> hurry(entry));
            }
        });
    }

    private void hurry(Entry entry) {
        entry.pauseMillis = FIRST_PAUSE_MILLIS;
        enqueue(entry);
    }

    private void enqueue(Entry entry) {
        entry.timer.cancel();
        if (!entry.running) {
            due.add(entry);
        }
        while (!closed && running < MAX_RUNNING && !due.isEmpty()) {
            Entry next = due.iterator().next();
            due.remove(next);
            begin(next);
        }
    }

    private void begin(Entry entry) {
        if (dropIfWhole(entry)) {
            return;
        }
        SkipOrder order = entry.orders.poll();
        entry.running = true;
        running++;
        entry.repair
                .attempt(order == null ? List.of() : order.ranges())
                .thenAcceptAsync(
                        outcome -> {
                            mark(entry.repair.replica());
                            if (order != null) {
                                order.done().complete(outcome);
                            }
                            end(entry, outcome);
                        },
                        lane);
    }

    private void end(Entry entry, ReplicaRepair.Outcome outcome) {
        entry.running = false;
        running--;
        if (!dropIfWhole(entry)) {
            entry.timer = context.scheduler()
                    .after(entry.orders.isEmpty() ? entry.pauseMillis : 0, () -> lane.execute(() -> enqueue(entry)));
            entry.pauseMillis = Math.min(
                    2 * entry.pauseMillis,
                    outcome.state() == RepairState.NO_GOOD_COPY ? MAX_PAUSE_WITHOUT_COPY_MILLIS : MAX_PAUSE_MILLIS);
        }
        due.stream().findFirst().ifPresent(this::enqueue);
    }

    private boolean dropIfWhole(Entry entry) {
        Replica replica = entry.repair.replica();
        // In one step with the question, or a notice could find the entry just before it goes.
        if (entries.computeIfPresent(
                        replica.id(), (id, known) -> known == entry && !entry.repair.isNeeded() ? null : known)
                == entry) {
            return false;
        }
        entry.orders.forEach(order -> order.done().complete(ReplicaRepair.Outcome.NONE));
        return true;
    }

    private Optional<LogRepair> repairOf(Replica replica) {
        return logs.repairOf(replica.id()).filter(own -> own.log() == replica.log());
    }
}
