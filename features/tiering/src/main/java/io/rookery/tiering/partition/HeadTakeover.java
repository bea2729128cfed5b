package io.rookery.tiering.partition;

import static java.util.concurrent.CompletableFuture.completedFuture;

import io.rookery.api.progress.OpenedProgress;
import io.rookery.log.Log;
import io.rookery.log.LogPrefix;
import io.rookery.protocol.ApiException;
import io.rookery.protocol.Bytes;
import io.rookery.protocol.ErrorCode;
import io.rookery.replication.replica.Replica;
import io.rookery.tiering.layout.Manifest;
import io.rookery.tiering.layout.PartitionFolder;
import io.rookery.tiering.layout.PublishedHeads;
import io.rookery.tiering.layout.RemoteHead;
import io.rookery.tiering.layout.RemoteRange;
import io.rookery.tiering.layout.TieredTopic;
import io.rookery.tiering.policy.TieringPolicy;
import io.rookery.tiering.policy.TieringSettings;
import io.rookery.tiering.store.ObjectContent;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.CompletionStage;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** How a leader comes by its partition's head, and makes that and its log agree. It serves one attempt. */
final class HeadTakeover {
    private static final Logger LOG = LoggerFactory.getLogger(HeadTakeover.class);

    private final TieringContext context;
    private final Replica replica;
    private final Log log;
    private final PartitionFolder folder;
    private final int epoch;
    private final Runnable onLogComplete;

    /** The listener hears as soon as it is known that the log lacks no remote record that it could still take up. */
    HeadTakeover(TieringContext context, Replica replica, PartitionFolder folder, int epoch, Runnable onLogComplete) {
        this.context = context;
        this.replica = replica;
        this.log = replica.log();
        this.folder = folder;
        this.epoch = epoch;
        this.onLogComplete = onLogComplete;
    }

    /** The bucket is asked too, since the progress store may have lost its latest writes, or all of them. */
    CompletionStage<HeadLease> run(OpenedProgress opened) {
        Optional<RemoteHead> stored = HeadLease.storedIn(opened.entries(), folder);
        if (stored.filter(head -> head.range().endOffset() <= log.endOffset()).isPresent()) {
            onLogComplete.run();
        }
        var heads = new PublishedHeads(context.store(), folder);
        return context.onLane(heads.sequences()).thenCompose(sequences -> {
            boolean isBehind = !sequences.isEmpty()
                    && sequences.get(0) > stored.map(RemoteHead::sequence).orElse(0L);
            CompletionStage<RemoteHead> latest = isBehind
                    ? context.onLane(heads.read(sequences.get(0)))
                    : completedFuture(stored.orElseGet(this::first));
            return latest.thenCompose(head -> {
                var lease = new HeadLease(context, opened.lease(), heads, head, sequences);
                // With a new sequence, no head that a deposed leader publishes late can bring a deleted leftover back.
                CompletionStage<?> own =
                        isBehind || !head.leftovers().isEmpty() ? lease.commit(head) : completedFuture(null);
                return own.thenCompose(done -> reconcile(lease)).thenApply(done -> {
                    onLogComplete.run();
                    return lease;
                });
            });
        });
    }

    private RemoteHead first() {
        if (log.endOffset() == 0 && TieringPolicy.of(replica).awaitsRestore()) {
            throw new ApiException(
                    ErrorCode.KAFKA_STORAGE_ERROR,
                    "It waits for its restore. To begin without one, delete %s."
                            .formatted(TieringSettings.RESTORE.name()));
        }
        return RemoteHead.empty(new TieredTopic(replica.id().topic(), 0, 0, Map.of()), log.startOffset(), epoch);
    }

    private CompletionStage<?> reconcile(HeadLease lease) {
        RemoteRange range = lease.head().range();
        if (range.lastEpoch() > epoch) {
            throw new ApiException(
                    ErrorCode.FENCED_LEADER_EPOCH,
                    "Its remote records reach leader epoch %d, and this broker leads in %d."
                            .formatted(range.lastEpoch(), epoch));
        }
        if (HeadAgreement.holds(range, log)) {
            return completedFuture(null);
        }
        CompletionStage<LogPrefix> remote = range.isEmpty()
                ? completedFuture(new LogPrefix(range.endOffset(), List.of(), Bytes.EMPTY))
                : context.onLane(context.recordsOf(folder, lease.head()).lastPrefix());
        return remote.thenCompose(prefix -> goOnAfter(prefix, range)
                .thenCompose(
                        wentOn -> wentOn ? completedFuture(null) : cut(lease, HeadAgreement.sharedEnd(prefix, log))));
    }

    /** A log that has lost its end takes it back from the bucket, if that has all of its own records too. */
    private CompletionStage<Boolean> goOnAfter(LogPrefix prefix, RemoteRange range) {
        long end = log.endOffset();
        boolean isContained = log.startOffset() == end
                || (HeadAgreement.sharedEnd(prefix, log) == end && range.gapEnd() <= log.localStartOffset());
        if (end >= prefix.endOffset() || !isContained) {
            return completedFuture(false);
        }
        return context.onDisk(() -> replica.leadAfter(prefix, range.startOffset(), epoch))
                .thenApply(wentOn -> {
                    if (wentOn) {
                        LOG.info(
                                "{} ended at offset {}, and goes on at {}, after its remote records",
                                replica.id(),
                                end,
                                prefix.endOffset());
                    }
                    return wentOn;
                });
    }

    /** The records beyond the offset were committed once, so their objects stay, with a head that names them. */
    private CompletionStage<Void> cut(HeadLease lease, long offset) {
        RemoteHead before = lease.head();
        if (before.range().isEmpty()) {
            return lease.commit(
                    before.with(RemoteRange.emptyAt(log.startOffset(), epoch)).with(Manifest.EMPTY));
        }
        String key = folder.setAsideKey(before.sequence());
        boolean keepsAny = offset > before.range().startOffset();
        RemoteRange range = keepsAny
                ? before.range().cutAt(offset, log.epochAt(offset - 1))
                : RemoteRange.emptyAt(log.startOffset(), epoch);
        return context.onLane(context.store()
                        .put(key, ObjectContent.of(before.encode()))
                        .thenCompose(stored ->
                                before.manifest().cutAt(context.pages().in(folder), keepsAny ? offset : 0)))
                .thenCompose(manifest -> lease.commit(before.with(range).with(manifest)))
                .thenRun(() -> LOG.warn(
                        "{} has lost its records from offset {} to {}, which had been uploaded. Their objects stay, and {} names them",
                        replica.id(),
                        Math.max(offset, before.range().startOffset()),
                        before.range().endOffset() - 1,
                        key));
    }
}
