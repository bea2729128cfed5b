package io.rookery.coordinator.shard;

import io.rookery.api.coordinator.PartitionLog;
import io.rookery.coordinator.Mailbox;
import io.rookery.protocol.ErrorCode;
import io.rookery.runtime.Clock;
import io.rookery.runtime.Environment;
import io.rookery.runtime.Scheduler;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionStage;
import java.util.function.BiConsumer;
import java.util.function.Consumer;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** One partition of a coordinator's topic: loads it when this broker leads it, and then lets requests in. */
public final class Shard<T extends ShardState> {
    private static final Logger LOG = LoggerFactory.getLogger(Shard.class);
    private static final int FIRST_RELOAD_PAUSE_MILLIS = 1000;
    private static final int RELOAD_PAUSE_MILLIS = 10_000;

    private final StateTopic<?, T> topic;
    private final int partition;
    private final PartitionLog log;
    private final Clock clock;
    private final Scheduler scheduler;
    private final Mailbox mailbox;

    // Only the mailbox changes what follows.
    private final List<Consumer<T>> afterLoad = new ArrayList<>();
    private final List<Runnable> heldQuestions = new ArrayList<>();
    private int leaderEpoch = -1;
    private @Nullable ShardTerm term;
    private @Nullable CompletableFuture<?> loading;
    private volatile @Nullable T loaded;
    private ErrorCode excuse = ErrorCode.NOT_COORDINATOR;

    Shard(StateTopic<?, T> topic, int partition, PartitionLog log, Environment environment) {
        this.topic = topic;
        this.partition = partition;
        this.log = log;
        clock = environment.clock();
        scheduler = environment.scheduler();
        mailbox = new Mailbox(scheduler.workers());
    }

    void elected(int epoch) {
        mailbox.execute(() -> {
            if (epoch < leaderEpoch || (epoch == leaderEpoch && term != null)) {
                return;
            }
            // With no epoch in between, nobody else can have written, so the clients need not notice.
            if (term != null && epoch == leaderEpoch + 1) {
                term.writer().continueIn(epoch);
            } else {
                unload();
                term = new ShardTerm(
                        scheduler, mailbox, new CoordinatorWriter(log, epoch, topic.compression(), clock, mailbox));
                excuse = ErrorCode.COORDINATOR_LOAD_IN_PROGRESS;
                load(topic, term);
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

    /** Runs the task in the mailbox once the partition is loaded, unless this broker does not lead it. */
    public void whenLoaded(Consumer<T> task) {
        mailbox.execute(() -> {
            T served = loaded;
            if (served != null) {
                task.accept(served);
            } else if (term != null) {
                afterLoad.add(task);
            }
        });
    }

    /** For a look from outside the mailbox, at those parts that are safe to share. */
    public Optional<T> peek() {
        return Optional.ofNullable(loaded);
    }

    /** Runs the action in the mailbox, or answers with the reason why the partition is not served here. */
    public <R> CompletionStage<R> ask(Function<ErrorCode, R> refusal, BiConsumer<T, Consumer<R>> action) {
        var answer = new CompletableFuture<R>();
        mailbox.execute(() -> answer(refusal, action, answer));
        return answer;
    }

    /** As {@link #ask}, but a load that is under way is waited for, however it ends. */
    <R> CompletionStage<R> askOnceLoaded(Function<ErrorCode, R> refusal, BiConsumer<T, Consumer<R>> action) {
        var answer = new CompletableFuture<R>();
        mailbox.execute(() -> {
            if (loaded == null && excuse == ErrorCode.COORDINATOR_LOAD_IN_PROGRESS) {
                heldQuestions.add(() -> answer(refusal, action, answer));
            } else {
                answer(refusal, action, answer);
            }
        });
        return answer;
    }

    private <R> void answer(
            Function<ErrorCode, R> refusal, BiConsumer<T, Consumer<R>> action, CompletableFuture<R> answer) {
        try {
            T served = loaded;
            if (served == null) {
                answer.complete(refusal.apply(excuse));
            } else {
                action.accept(served, answer::complete);
            }
        } catch (RuntimeException failure) {
            answer.completeExceptionally(failure);
        }
    }

    private void answerHeldQuestions() {
        heldQuestions.forEach(Runnable::run);
        heldQuestions.clear();
    }

    private <L> void load(StateTopic<L, T> kind, ShardTerm current) {
        long startMillis = clock.monotonicMillis();
        CompletableFuture<L> reading = CoordinatorLoader.load(
                log,
                kind.loadChunkBytes(),
                scheduler.brokerReaders(),
                kind.replayers().get());
        loading = reading;
        reading.whenComplete((contents, failure) -> current.run(() -> {
            loading = null;
            if (failure == null) {
                serve(kind.serve().apply(current, contents), startMillis);
            } else {
                failToLoad(current, failure);
            }
        }));
    }

    private void serve(T served, long startMillis) {
        loaded = served;
        afterLoad.forEach(task -> task.accept(served));
        afterLoad.clear();
        answerHeldQuestions();
        served.summary()
                .ifPresent(summary -> LOG.info(
                        "Loaded {} from {}-{} in {} ms",
                        summary,
                        topic.name(),
                        partition,
                        clock.monotonicMillis() - startMillis));
    }

    /** Serving a part of the log would send consumers back to older offsets, or leave transactions open for good. */
    private void failToLoad(ShardTerm current, Throwable failure) {
        if (excuse != ErrorCode.COORDINATOR_NOT_AVAILABLE) {
            LOG.error(
                    "Cannot load {}-{}: {}. What it holds is unavailable until it can be read."
                            + " `rookery health` says whether it can be mended",
                    topic.name(),
                    partition,
                    failure.getMessage());
        }
        // Damage that the first attempt has met is usually mended within moments.
        int pauseMillis =
                excuse == ErrorCode.COORDINATOR_NOT_AVAILABLE ? RELOAD_PAUSE_MILLIS : FIRST_RELOAD_PAUSE_MILLIS;
        excuse = ErrorCode.COORDINATOR_NOT_AVAILABLE;
        answerHeldQuestions();
        current.after(pauseMillis, () -> load(topic, current));
    }

    private void unload() {
        peek().ifPresent(ShardState::stop);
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
        answerHeldQuestions();
    }
}
