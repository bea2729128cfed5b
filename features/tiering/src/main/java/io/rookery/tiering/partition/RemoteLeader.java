package io.rookery.tiering.partition;

import static java.util.concurrent.CompletableFuture.completedFuture;

import io.rookery.api.metadata.TopicState;
import io.rookery.api.progress.OpenedProgress;
import io.rookery.log.Log;
import io.rookery.protocol.ApiException;
import io.rookery.protocol.ErrorCode;
import io.rookery.replication.replica.Replica;
import io.rookery.settings.TopicSettings;
import io.rookery.tiering.layout.PartitionFolder;
import io.rookery.tiering.layout.RemoteHead;
import io.rookery.tiering.layout.TieredTopic;
import io.rookery.tiering.policy.TieringPolicy;
import io.rookery.tiering.store.ObjectStoreException;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionStage;
import org.jspecify.annotations.Nullable;

/** A leader's work on remote storage in one term. It takes one step at a time, each chosen afresh from the head. */
final class RemoteLeader {
    /** Hears what the steps have come to. */
    interface Listener {
        void onHead(RemoteHead recorded);

        /** The log lacks no remote record that it could still take up. */
        void onLogComplete(int epoch);

        /** The failure is null after work that has succeeded. */
        void onOutcome(TieringWork work, @Nullable Throwable failure);
    }

    private record Parts(HeadLease lease, RemoteUploads uploads, RemoteCleanup cleanup) {}

    private final TieringContext context;
    private final Replica replica;
    private final PartitionFolder folder;
    private final int epoch;
    private final UploadSlots slots;
    private final Listener listener;
    private final List<CompletableFuture<Void>> waitingTrims = new ArrayList<>();
    private @Nullable CompletableFuture<OpenedProgress> opening;
    private @Nullable Parts parts;
    private long trimOffset;
    private long retryAtMillis;
    private boolean cleanupDue = true;
    private boolean busy;
    private boolean closed;

    RemoteLeader(
            TieringContext context,
            Replica replica,
            PartitionFolder folder,
            int epoch,
            UploadSlots slots,
            Listener listener) {
        this.context = context;
        this.replica = replica;
        this.folder = folder;
        this.epoch = epoch;
        this.slots = slots;
        this.listener = listener;
    }

    int epoch() {
        return epoch;
    }

    /** Does what there is to do, unless it is at work or pauses after a failure. */
    void work(boolean withCleanup) {
        cleanupDue |= withCleanup;
        if (!busy && !closed && context.clock().monotonicMillis() >= retryAtMillis) {
            busy = true;
            takeStep();
        }
    }

    /** It waits for no step, and so for no upload. */
    void trim(long offset, CompletableFuture<Void> recorded) {
        trimOffset = Math.max(trimOffset, offset);
        waitingTrims.add(recorded);
        if (parts != null && !parts.lease().isLost()) {
            recordTrims(parts.lease());
        }
        work(false);
    }

    void close() {
        closed = true;
        if (parts != null) {
            parts.lease().close();
        }
        giveUpOpening();
        failTrims(ErrorCode.NOT_LEADER_OR_FOLLOWER);
    }

    private void takeStep() {
        completedFuture(null)
                .thenCompose(any -> step())
                .whenCompleteAsync(
                        (more, failure) -> {
                            if (closed) {
                                return;
                            }
                            if (parts != null && parts.lease().exists()) {
                                listener.onHead(parts.lease().recorded());
                            }
                            if (failure == null && more) {
                                takeStep();
                                return;
                            }
                            busy = false;
                            listener.onOutcome(TieringWork.UPLOAD, failure);
                            if (failure != null) {
                                retryAtMillis = context.clock().monotonicMillis() + context.retryMillis();
                                failTrims(ErrorCode.KAFKA_STORAGE_ERROR);
                            }
                        },
                        context.lane());
    }

    private CompletionStage<Boolean> step() {
        if (parts == null || parts.lease().isLost()) {
            return more(open());
        }
        HeadLease lease = parts.lease();
        TieringPolicy policy = TieringPolicy.of(replica);
        if (lease.head().isDiscarded()) {
            raiseStartOffset(replica.log().localStartOffset());
            return more(parts.cleanup().sweep());
        }
        if (policy.discards()) {
            return lease.exists() ? discard(lease, policy) : completedFuture(false);
        }
        raiseStartOffset(lease.recorded().range().startOffset());
        requireOwnBucket(lease);
        if (!lease.isPublished()) {
            return more(lease.publish());
        }
        if (policy.isEnabled() && !lease.exists()) {
            return more(lease.commit(RemoteHead.empty(
                    describe(lease), Math.max(trimOffset, replica.log().startOffset()), epoch)));
        }
        if (policy.isEnabled()
                && cleanupDue
                && !describe(lease).equals(lease.head().topic())) {
            return more(lease.commit(lease.head().with(describe(lease))));
        }
        if (cleanupDue) {
            return cleanUp(parts.cleanup(), policy);
        }
        if (!policy.copies() || !parts.uploads().areDue()) {
            return completedFuture(false);
        }
        if (parts.uploads().areHeldUp()) {
            throw new ApiException(
                    ErrorCode.KAFKA_STORAGE_ERROR, "Its uploads wait until what earlier ones have left is deleted.");
        }
        return more(parts.uploads().uploadNext());
    }

    private CompletionStage<?> open() {
        parts = null;
        giveUpOpening();
        opening = context.progress().open(HeadLease.keyOf(replica), epoch);
        var takeover = new HeadTakeover(context, replica, folder, epoch, () -> listener.onLogComplete(epoch));

        return context.onLane(opening)
                .thenCompose(opened -> takeover.run(opened))
                .thenAccept(lease -> {
                    var uploads = new RemoteUploads(context, replica, folder, epoch, lease, slots);
                    parts = new Parts(
                            lease, uploads, new RemoteCleanup(context, replica, folder, epoch, lease, uploads));
                    recordTrims(lease);
                });
    }

    private void giveUpOpening() {
        if (opening != null && !opening.cancel(false)) {
            opening.thenAccept(opened -> opened.lease().close());
        }
    }

    /** Its failure holds up no upload, since the disks would then fill. */
    private CompletionStage<Boolean> cleanUp(RemoteCleanup cleanup, TieringPolicy policy) {
        cleanupDue = false;
        return cleanup.step(policy).handle((again, failure) -> {
            cleanupDue |= failure == null && again;
            if (!closed) {
                listener.onOutcome(TieringWork.CLEANUP, failure);
            }
            return true;
        });
    }

    private CompletionStage<Boolean> discard(HeadLease lease, TieringPolicy policy) {
        return context.isCurrent(policy, replica).thenCompose(isCurrent -> {
            if (!isCurrent) {
                throw new ApiException(
                        ErrorCode.KAFKA_STORAGE_ERROR,
                        "Its remote records stay, until ZooKeeper confirms that they are to be deleted.");
            }
            return more(lease.commit(lease.head().discarded()));
        });
    }

    /** Records that went on to a wrong bucket, or to a share that is not mounted, would be lost with it. */
    private void requireOwnBucket(HeadLease lease) {
        Log log = replica.log();
        if (lease.bucketHasNoHead()
                && (!lease.head().range().isEmpty() || log.startOffset() < log.localStartOffset())) {
            lease.close();
            throw new ObjectStoreException(
                    ObjectStoreException.Kind.MISSING,
                    "Remote storage has nothing under %s, where it has uploaded before. Correct rookery.remote.url. If the objects are lost, turn the topic's tiering off and on again."
                            .formatted(folder.headsPrefix()));
        }
    }

    private void raiseStartOffset(long offset) {
        if (offset > replica.log().startOffset()) {
            replica.raiseStartOffset(offset, epoch);
        }
    }

    private TieredTopic describe(HeadLease lease) {
        TieredTopic known = lease.head().topic();
        Optional<TopicState> topic = context.broker().metadata().snapshot().topic(known.name());
        // A reassignment adds replicas for a while, but seldom to every partition at once.
        int replicas = topic.stream()
                .flatMap(state -> state.partitions().values().stream())
                .mapToInt(partition -> partition.replicas().size())
                .min()
                .orElse(Math.max(1, known.replicationFactor()));
        int partitions = topic.map(state -> state.partitions().size()).orElse(known.partitions());
        Map<String, String> settings =
                new TreeMap<>(TieringPolicy.of(replica).settings().overrides());
        settings.keySet().removeIf(TopicSettings::isSetByBroker);
        return new TieredTopic(
                replica.id().topic(), Math.max(partitions, replica.id().partition() + 1), replicas, settings);
    }

    private void recordTrims(HeadLease lease) {
        List<CompletableFuture<Void>> answered = List.copyOf(waitingTrims);
        waitingTrims.clear();
        RemoteHead head = lease.head();
        CompletionStage<Void> recorded = completedFuture(null);
        if (lease.exists() && !head.isDiscarded() && trimOffset > head.range().startOffset()) {
            recorded = lease.commit(head.with(head.range().raisedTo(trimOffset, epoch)));
        } else if (!answered.isEmpty()) {
            recorded = lease.confirm();
        }
        recorded.whenComplete((done, failure) -> answered.forEach(
                trim -> answer(trim, failure == null ? ErrorCode.NONE : ErrorCode.KAFKA_STORAGE_ERROR)));
    }

    private void failTrims(ErrorCode error) {
        waitingTrims.forEach(trim -> answer(trim, error));
        waitingTrims.clear();
    }

    private static void answer(CompletableFuture<Void> trim, ErrorCode error) {
        if (error == ErrorCode.NONE) {
            trim.complete(null);
        } else {
            trim.completeExceptionally(
                    new ApiException(error, "The deletion could not be recorded for remote storage."));
        }
    }

    private static CompletionStage<Boolean> more(CompletionStage<?> step) {
        return step.thenApply(done -> true);
    }
}
