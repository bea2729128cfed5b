package io.rookery.coordinator.group;

import io.rookery.coordinator.Mailbox;
import io.rookery.coordinator.PartitionLog;
import io.rookery.coordinator.store.LoadedGroup;
import io.rookery.coordinator.store.LogLoader;
import io.rookery.protocol.ErrorCode;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionStage;
import java.util.function.BiConsumer;
import java.util.function.Consumer;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** One partition of the offsets topic: loads it when this broker leads it, and lets requests in once it is loaded. */
final class Shard {
    private static final Logger LOG = LoggerFactory.getLogger(Shard.class);
    private static final int RELOAD_PAUSE_MILLIS = 10_000;

    private record Loaded(Groups groups, Housekeeping housekeeping) {}

    private final int partition;
    private final Shared shared;
    private final PartitionLog log;
    private final Mailbox mailbox;

    // All that follows belongs to the mailbox.
    private final List<Consumer<Housekeeping>> afterLoad = new ArrayList<>();
    private int leaderEpoch = -1;
    private @Nullable Term term;
    private @Nullable CompletableFuture<?> loading;
    private @Nullable Loaded loaded;
    private ErrorCode excuse = ErrorCode.NOT_COORDINATOR;

    Shard(int partition, Shared shared, PartitionLog log) {
        this.partition = partition;
        this.shared = shared;
        this.log = log;
        mailbox = new Mailbox(shared.scheduler().workers());
    }

    void elected(int epoch) {
        mailbox.execute(() -> {
            if (epoch < leaderEpoch || (epoch == leaderEpoch && term != null)) {
                return;
            }
            // With no epoch in between, nobody else can have written, so the members need not notice.
            if (term != null && epoch == leaderEpoch + 1) {
                term.writer.continueIn(epoch);
            } else {
                unload();
                term = new Term(shared, mailbox, log, epoch);
                excuse = ErrorCode.COORDINATOR_LOAD_IN_PROGRESS;
                load(term);
            }
            leaderEpoch = epoch;
        });
    }

    /** A negative epoch is unknown, and is obeyed. */
    void resigned(int epoch) {
        mailbox.execute(() -> {
            if (epoch < 0 || epoch >= leaderEpoch) {
                leaderEpoch = epoch;
                afterLoad.clear();
                unload();
            }
        });
    }

    void topicsDeleted(Set<String> topics) {
        long deletedMillis = shared.clock().wallMillis();
        mailbox.execute(() -> {
            if (loaded != null) {
                loaded.housekeeping().dropTopics(topics, deletedMillis);
            } else if (term != null) {
                afterLoad.add(housekeeping -> housekeeping.dropTopics(topics, deletedMillis));
            }
        });
    }

    /** Runs the action in the mailbox, or answers with the reason why the groups are not here. */
    <R> CompletionStage<R> ask(Function<ErrorCode, R> refusal, BiConsumer<Groups, Consumer<R>> action) {
        var answer = new CompletableFuture<R>();
        mailbox.execute(() -> {
            try {
                if (loaded == null) {
                    answer.complete(refusal.apply(excuse));
                } else {
                    action.accept(loaded.groups(), answer::complete);
                }
            } catch (RuntimeException failure) {
                answer.completeExceptionally(failure);
            }
        });
        return answer;
    }

    private void load(Term current) {
        long startMillis = shared.clock().monotonicMillis();
        CompletableFuture<Map<String, LoadedGroup>> reading = LogLoader.load(
                log,
                shared.config().offsets().loadChunkBytes(),
                shared.scheduler().workers());
        loading = reading;
        reading.whenComplete((groups, failure) -> current.run(() -> {
            loading = null;
            if (failure == null) {
                serve(new Groups(current, groups), startMillis);
            } else {
                failToLoad(current, failure);
            }
        }));
    }

    private void serve(Groups groups, long startMillis) {
        var housekeeping = new Housekeeping(groups);
        loaded = new Loaded(groups, housekeeping);
        housekeeping.start();
        afterLoad.forEach(task -> task.accept(housekeeping));
        afterLoad.clear();
        if (!groups.all().isEmpty()) {
            LOG.info(
                    "Loaded {} groups with {} offsets from __consumer_offsets-{} in {} ms",
                    groups.all().size(),
                    groups.all().stream()
                            .mapToLong(group -> group.offsets.size())
                            .sum(),
                    partition,
                    shared.clock().monotonicMillis() - startMillis);
        }
    }

    /** Serving a part of the log would send consumers back to older offsets, or to none. */
    private void failToLoad(Term current, Throwable failure) {
        if (excuse != ErrorCode.COORDINATOR_NOT_AVAILABLE) {
            LOG.error(
                    "Cannot load __consumer_offsets-{}: {}. Its groups are unavailable until it can be read;"
                            + " move its leadership to a broker with a sound replica",
                    partition,
                    failure.getMessage());
        }
        excuse = ErrorCode.COORDINATOR_NOT_AVAILABLE;
        current.after(RELOAD_PAUSE_MILLIS, () -> load(current));
    }

    private void unload() {
        if (loaded != null) {
            loaded.housekeeping().stop();
            loaded.groups().all().forEach(group -> group.dissolve(ErrorCode.NOT_COORDINATOR));
        }
        if (term != null) {
            term.end();
        }
        if (loading != null) {
            loading.cancel(false);
        }
        loaded = null;
        term = null;
        loading = null;
        excuse = ErrorCode.NOT_COORDINATOR;
    }
}
