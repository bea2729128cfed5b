package io.rookery.healing.leader;

import static java.util.concurrent.CompletableFuture.completedFuture;

import io.rookery.api.BrokerContext;
import io.rookery.registry.handover.UncopiedWritesStore;
import io.rookery.replication.replica.Replica;
import io.rookery.replication.replica.Replicas;
import io.rookery.runtime.Scheduler;
import java.util.concurrent.CompletionStage;
import java.util.concurrent.Executor;

/**
 * Sees to it that acknowledged records that a hand-over has left behind are set aside even after a restart, which is the
 * likely cure for a broker that hangs. The next process no longer knows which they were, so it sets aside all that it cuts.
 */
final class UncopiedWrites {
    private static final long REVIEW_MILLIS = 60_000;

    private final Replicas replicas;
    private final Scheduler scheduler;
    private final Executor lane;
    private final UncopiedWritesStore store;
    private volatile boolean inherited;
    private boolean noted;
    private boolean impaired;

    UncopiedWrites(BrokerContext context, Replicas replicas, Executor lane) {
        this.replicas = replicas;
        this.scheduler = context.scheduler();
        this.lane = lane;
        this.store = new UncopiedWritesStore(context.registry(), context.brokerId());
    }

    /** It must complete before any replica gets a role. */
    CompletionStage<?> load() {
        replicas.onAdded(replica -> {
            if (inherited) {
                replica.leaderAcks().keepBelow(replica.log().endOffset());
            }
        });
        return store.exists()
                .thenAcceptAsync(
                        exists -> {
                            inherited = exists;
                            if (exists) {
                                noted = true;
                                reviewLater();
                            }
                        },
                        lane);
    }

    /** For the lane. The stage completes when the broker may ask to be replaced. */
    CompletionStage<Void> onImpaired() {
        impaired = true;
        replicas.all().forEach(replica -> replica.leaderAcks().setExpectsHandover(true));
        if (noted || replicas.all().stream().noneMatch(UncopiedWrites::hasAny)) {
            return completedFuture(null);
        }
        noted = true;
        reviewLater();
        return store.create();
    }

    /** For the lane. */
    void onRecovered() {
        impaired = false;
        replicas.all().forEach(replica -> replica.leaderAcks().setExpectsHandover(false));
    }

    private void reviewLater() {
        scheduler.after(REVIEW_MILLIS, () -> lane.execute(this::review));
    }

    // A broker without replicas may just not have heard from the controller yet.
    private void review() {
        if (impaired || replicas.all().isEmpty() || replicas.all().stream().anyMatch(UncopiedWrites::isUndecided)) {
            reviewLater();
        } else {
            noted = false;
            inherited = false;
            store.delete();
        }
    }

    private static boolean hasAny(Replica replica) {
        return replica.leaderAcks().endOffset() > replica.log().highWatermark() || isUndecided(replica);
    }

    private static boolean isUndecided(Replica replica) {
        return replica.leaderAcks().keptOffset() > replica.log().highWatermark();
    }
}
