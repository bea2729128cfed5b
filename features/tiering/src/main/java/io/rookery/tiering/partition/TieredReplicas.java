package io.rookery.tiering.partition;

import static java.util.Objects.requireNonNull;

import io.rookery.replication.replica.RemoteLog;
import io.rookery.replication.replica.Replica;
import io.rookery.replication.replica.ReplicaWatcher;
import io.rookery.runtime.LogThrottle;
import io.rookery.runtime.Timer;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** A broker's tiered replicas, and the one timer that drives them while there are any. Any thread may call it. */
public final class TieredReplicas {
    private static final Logger LOG = LoggerFactory.getLogger(TieredReplicas.class);
    /** How soon a closed segment is noticed. */
    private static final long LONGEST_TICK_MILLIS = 1000;

    private final TieringContext context;
    private final UploadSlots slots;
    private final LogThrottle warnings;
    private final Map<Replica, TieredReplica> tiered = new LinkedHashMap<>();
    private Timer timer = Timer.NONE;
    private long retentionDueMillis;
    private boolean closed;

    public TieredReplicas(TieringContext context) {
        this.context = context;
        slots = new UploadSlots(context);
        warnings = new LogThrottle(LOG::warn, context.clock()::monotonicMillis);
    }

    /** For a replica that is new, or whose settings may have changed. */
    public void review(Replica replica) {
        if (TieredReplica.concerns(replica)) {
            manage(replica).ifPresent(managed -> context.lane().execute(() -> managed.work(true)));
        }
    }

    /** A follower whose topic has lost its settings learns only from its leader that there are remote records. */
    public RemoteLog remoteLogOf(Replica replica) {
        return (TieredReplica.concerns(replica) ? manage(replica) : Optional.<TieredReplica>empty())
                .orElseGet(() -> new TieredReplica(context, replica, slots, warnings));
    }

    public List<TieringStatus> statuses() {
        return all().stream().map(TieredReplica::status).toList();
    }

    public synchronized void close() {
        closed = true;
        timer.cancel();
        all().forEach(managed -> context.lane().execute(managed::close));
        tiered.clear();
    }

    private synchronized List<TieredReplica> all() {
        return List.copyOf(tiered.values());
    }

    private synchronized Optional<TieredReplica> manage(Replica replica) {
        if (!closed && !tiered.containsKey(replica) && !replica.isRemoved()) {
            if (tiered.isEmpty()) {
                timer = context.broker()
                        .scheduler()
                        .every(Math.min(context.intervalMillis(), LONGEST_TICK_MILLIS), context.lane(), this::tick);
            }
            var managed = new TieredReplica(context, replica, slots, warnings);
            tiered.put(replica, managed);
            replica.withholdWhile(managed::mayLackRemoteRecords);
            replica.watch(change -> {
                if (change == ReplicaWatcher.Change.ROLE) {
                    context.lane().execute(() -> managed.work(false));
                }
            });
        }
        return Optional.ofNullable(tiered.get(replica));
    }

    private void tick() {
        forgetRemoved();
        long nowMillis = context.clock().monotonicMillis();
        boolean withRetention = nowMillis >= retentionDueMillis;
        if (withRetention) {
            retentionDueMillis = nowMillis + context.intervalMillis();
        }
        all().forEach(managed -> managed.work(withRetention));
    }

    private synchronized void forgetRemoved() {
        for (Replica replica :
                tiered.keySet().stream().filter(Replica::isRemoved).toList()) {
            context.lane().execute(requireNonNull(tiered.remove(replica))::close);
        }
        if (tiered.isEmpty()) {
            timer.cancel();
        }
    }
}
