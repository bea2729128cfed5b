package io.rookery.healing.failure;

import io.rookery.registry.Registry;
import io.rookery.registry.cluster.EvictionLease;
import io.rookery.registry.cluster.EvictionLeaseStore;
import io.rookery.registry.cluster.EvictionLeaseStore.Challenge;
import io.rookery.registry.cluster.EvictionLeaseStore.Verdict;
import io.rookery.runtime.Environment;
import java.util.ArrayDeque;
import java.util.Queue;
import java.util.concurrent.Executor;
import java.util.function.Consumer;
import java.util.function.LongSupplier;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Challenges suspects through ZooKeeper, and evicts those that do not answer in time. It lives on the failover lane. */
final class Evictor {
    private static final Logger LOG = LoggerFactory.getLogger(Evictor.class);
    private static final int STEPS = 4;
    private static final long PAUSE_MILLIS = 200;
    private static final long MINUTE_MILLIS = 60_000;

    private final FailoverConfig config;
    private final Registry registry;
    private final EvictionLeaseStore leases;
    private final Environment environment;
    private final Executor lane;
    private final LongSupplier partitions;
    private final Runnable onEviction;
    private final Queue<Long> evictionTimes = new ArrayDeque<>();
    private int evictionsUnderWay;
    private boolean toldOfLimit;

    Evictor(
            FailoverConfig config,
            Registry registry,
            Environment environment,
            Executor lane,
            LongSupplier partitions,
            Runnable onEviction) {
        this.config = config;
        this.registry = registry;
        this.leases = new EvictionLeaseStore(registry);
        this.environment = environment;
        this.lane = lane;
        this.partitions = partitions;
        this.onEviction = onEviction;
    }

    /** The listener hears the verdict, unless the eviction is dropped first. */
    PendingEviction open(EvictionLease suspect, ChallengeReason reason, Consumer<Verdict> listener) {
        var eviction = new PendingEviction(reason, listener);
        leases.challenge(suspect, config.brokerId())
                .thenAcceptAsync(
                        challenge ->
                                challenge.ifPresentOrElse(eviction::begin, () -> eviction.end(Verdict.ALREADY_GONE)),
                        lane);
        return eviction;
    }

    private boolean isAtLimit() {
        evictionTimes.removeIf(time -> now() - time >= MINUTE_MILLIS);
        boolean atLimit = evictionTimes.size() + evictionsUnderWay >= config.maxEvictionsPerMinute();
        if (atLimit && !toldOfLimit) {
            LOG.warn(
                    "Evictions pause, as there were {} within a minute. If the brokers were only slow, raise rookery.failover.silence.ms.",
                    config.maxEvictionsPerMinute());
        }
        toldOfLimit = atLimit;
        return atLimit;
    }

    private long now() {
        return environment.clock().monotonicMillis();
    }

    /** One challenge and its time limit. */
    final class PendingEviction {
        private final ChallengeReason reason;
        private long answerMillis;
        private final Consumer<Verdict> listener;
        private boolean dropped;

        private PendingEviction(ChallengeReason reason, Consumer<Verdict> listener) {
            this.reason = reason;
            this.answerMillis = reason.answerMillis(config, partitions.getAsLong());
            this.listener = listener;
        }

        ChallengeReason reason() {
            return reason;
        }

        void drop() {
            dropped = true;
        }

        // The suspect counts on its notice, whatever this broker's settings say.
        private void begin(Challenge challenge) {
            answerMillis = Math.max(answerMillis, challenge.noticeMillis());
            waitFor(challenge, STEPS);
        }

        // The time passes in steps, and starts again if one ends late or without ZooKeeper: whatever held up this
        // broker may have held up the suspect too.
        private void waitFor(Challenge challenge, int steps) {
            long stepMillis = answerMillis / STEPS;
            long due = now() + stepMillis;
            environment
                    .scheduler()
                    .after(
                            stepMillis,
                            () -> lane.execute(() -> {
                                boolean fair = now() - due < PAUSE_MILLIS && registry.isConnected();
                                proceed(challenge, fair ? steps - 1 : STEPS);
                            }));
        }

        private void proceed(Challenge challenge, int stepsLeft) {
            if (dropped) {
                return;
            }
            if (stepsLeft > 0) {
                waitFor(challenge, stepsLeft);
            } else if (isAtLimit()) {
                waitFor(challenge, STEPS);
            } else {
                evictionsUnderWay++;
                leases.evict(challenge)
                        .whenCompleteAsync((verdict, failure) -> evictionsUnderWay--, lane)
                        .thenAcceptAsync(verdict -> record(challenge.lease(), verdict), lane);
            }
        }

        private void record(EvictionLease suspect, Verdict verdict) {
            if (verdict == Verdict.EVICTED) {
                evictionTimes.add(now());
                onEviction.run();
                LOG.warn(
                        "Evicted broker {}: it {}, and did not answer through ZooKeeper within {} ms",
                        suspect.brokerId(),
                        reason.description(),
                        answerMillis);
            }
            end(verdict);
        }

        private void end(Verdict verdict) {
            if (!dropped) {
                listener.accept(verdict);
            }
        }
    }
}
