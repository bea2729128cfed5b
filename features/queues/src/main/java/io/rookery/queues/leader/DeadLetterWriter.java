package io.rookery.queues.leader;

import static java.util.concurrent.CompletableFuture.completedFuture;

import io.rookery.api.metadata.TopicState;
import io.rookery.protocol.ApiError;
import io.rookery.protocol.ApiException;
import io.rookery.protocol.ErrorCode;
import io.rookery.queues.settings.ShareSettings;
import io.rookery.queues.state.RecordRange;
import io.rookery.queues.state.SharePartition;
import io.rookery.replication.read.ReadOptions;
import io.rookery.replication.read.ReplicaRead;
import io.rookery.settings.ResolvedGroupSettings;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.CompletionStage;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Writes a partition's dead letters, one batch at a time, and never gives up. It goes through the owed ones in passes,
 * so one that its topic refuses holds up no other.
 */
final class DeadLetterWriter {
    private static final Logger LOG = LoggerFactory.getLogger(DeadLetterWriter.class);
    private static final int MAX_LETTERS = 500;
    private static final int READ_BYTES = 256 << 10;
    private static final int FIRST_PAUSE_MILLIS = 100;
    // An attempt on a silent leader fails only after half a minute.
    private static final int PARK_AFTER_MILLIS = 1000;
    private static final int LONGEST_PAUSE_MILLIS = 5000;
    private static final Set<ErrorCode> OF_ONE_RECORD = Set.of(
            ErrorCode.MESSAGE_TOO_LARGE,
            ErrorCode.RECORD_LIST_TOO_LARGE,
            ErrorCode.INVALID_RECORD,
            ErrorCode.CORRUPT_MESSAGE,
            ErrorCode.INVALID_TIMESTAMP);

    /** The first so many of the owed records are done with. */
    private record Done(int count, boolean written) {}

    private final LedPartition led;
    private final SharePartition partition;
    private final ShareStateWriter state;
    private final Runnable afterAttempt;
    private final DeadLetterTopic target;
    private final DeadLetterParker parker;
    private boolean busy;
    private boolean closed;
    private long nextOffset;
    // Below it they go one by one, to find the one for which a batch was refused.
    private long singlyBelow;
    private boolean passHasFailed;
    private int pauseMillis = FIRST_PAUSE_MILLIS;
    private long pausedUntilMillis;
    private long parksFromMillis = SharePartition.NONE;
    private @Nullable String problem;
    private boolean logged;

    DeadLetterWriter(LedPartition led, SharePartition partition, ShareStateWriter state, Runnable afterAttempt) {
        this.led = led;
        this.partition = partition;
        this.state = state;
        this.afterAttempt = afterAttempt;
        target = new DeadLetterTopic(led.context().broker());
        parker = new DeadLetterParker(led, partition, state, afterAttempt);
    }

    void onOwed(long offset) {
        parker.onOwed(offset);
    }

    /** Begins an attempt if one is due. */
    void proceed(long nowMillis) {
        if (nowMillis >= parksFromMillis) {
            parker.proceed(nowMillis);
        }
        if (busy || !partition.isAnyArchiving()) {
            return;
        }
        if (partition.nextArchiving(nextOffset).isEmpty()) {
            beginPass(nowMillis);
        }
        if (nowMillis < pausedUntilMillis) {
            return;
        }
        busy = true;
        parksFromMillis = Math.min(parksFromMillis, nowMillis + PARK_AFTER_MILLIS);
        List<RecordRange> owed = nextOwed();
        // Until their fate is stored, a next leader could still hand these records out, and a member accept them.
        state.whenStored(error -> {
            if (error.isFailure()) {
                end(owed, null, error);
            } else {
                completedFuture(owed)
                        .thenCompose(this::write)
                        .whenComplete((done, failure) -> led.host()
                                .execute(
                                        () -> end(owed, done, failure == null ? ApiError.NONE : led.errorOf(failure))));
            }
        });
    }

    long nextDeadline(long nowMillis) {
        if (busy && parksFromMillis > nowMillis) {
            return parksFromMillis;
        }
        return busy || !partition.isAnyArchiving() ? SharePartition.NONE : pausedUntilMillis;
    }

    @Nullable
    String problem() {
        if (problem == null || !partition.isAnyArchiving()) {
            return null;
        }
        return parker.lacksRoom()
                ? problem
                        + " There is no room to park all of their records, so mend this before retention removes those."
                : problem;
    }

    void close() {
        closed = true;
        parker.close();
    }

    private void beginPass(long nowMillis) {
        nextOffset = 0;
        singlyBelow = 0;
        if (passHasFailed) {
            pause(nowMillis);
        }
        passHasFailed = false;
    }

    private List<RecordRange> nextOwed() {
        List<RecordRange> owed = new ArrayList<>();
        Optional<RecordRange> next = partition.nextArchiving(nextOffset);
        int most = next.orElseThrow().first() < singlyBelow ? 1 : MAX_LETTERS;
        while (next.isPresent() && owed.size() < most) {
            owed.add(next.get().firstRecord());
            next = partition.nextArchiving(next.get().first() + 1);
        }
        return owed;
    }

    private CompletionStage<Done> write(List<RecordRange> owed) {
        ResolvedGroupSettings known = led.host().policy().settings();
        // Only the group's own word, fresh from ZooKeeper, lets a dead letter go unwritten.
        CompletionStage<ResolvedGroupSettings> settings =
                known.get(ShareSettings.DEAD_LETTER_TOPIC).isPresent()
                        ? completedFuture(known)
                        : led.context().groupSettings().latest(led.host().groupId());
        return settings.thenCompose(current -> current.get(ShareSettings.DEAD_LETTER_TOPIC)
                .map(name -> target.find(name)
                        .thenCompose(topic -> write(owed, topic, current.get(ShareSettings.DEAD_LETTER_COPY))))
                .orElseGet(() -> giveUp(owed, current)));
    }

    /** The word is an empty name. A missing one is none, since a restored ZooKeeper may have lost it. */
    private static CompletionStage<Done> giveUp(List<RecordRange> owed, ResolvedGroupSettings settings) {
        String name = ShareSettings.DEAD_LETTER_TOPIC.name();
        String stored = settings.stored().get(name);
        if (stored == null || !stored.isBlank()) {
            throw new ApiException(
                    ErrorCode.INVALID_CONFIG,
                    "The group's %s is %s. Set it again, or set it to an empty value to give up the dead letters that wait."
                            .formatted(name, stored == null ? "missing" : "invalid"));
        }
        return completedFuture(new Done(owed.size(), false));
    }

    private CompletionStage<Done> write(List<RecordRange> owed, TopicState topic, boolean copiesRecords) {
        var origin = new DeadLetters.Origin(
                led.host().groupId(), led.replica().id(), led.id().topicId(), copiesRecords, led.log()::epochAt);
        int index = led.id().index() % (topic.partitions().lastKey() + 1);
        return readFrom(owed.get(0).first())
                .thenApplyAsync(
                        read -> DeadLetters.of(origin, owed, read, partition.parked(), led.wallMillis()),
                        led.context().scheduler().workers())
                .thenCompose(batch -> led.context()
                        .writer()
                        .append(topic.id(), index, batch.bytes())
                        .thenApply(offset -> new Done(batch.count(), true)));
    }

    private CompletionStage<ReplicaRead> readFrom(long offset) {
        long logStart = led.log().startOffset();
        if (offset < logStart) {
            return completedFuture(new ReplicaRead(List.of(), offset, logStart, true, 0));
        }
        return led.read(
                        offset,
                        ReadOptions.uncommitted(READ_BYTES).withExpired().forClient())
                .thenApply(read -> {
                    if (read.nextOffset() <= offset) {
                        throw new ApiException(
                                ErrorCode.OFFSET_NOT_AVAILABLE,
                                "The new leader does not yet know that the record is committed.");
                    }
                    return read;
                });
    }

    private void end(List<RecordRange> owed, @Nullable Done done, ApiError error) {
        busy = false;
        if (closed) {
            return;
        }
        if (done == null) {
            fail(owed, error);
        } else {
            owed.subList(0, done.count()).forEach(record -> partition.archive(record, done.written()));
            nextOffset = owed.get(done.count() - 1).first() + 1;
            state.write();
            if (!passHasFailed) {
                pauseMillis = FIRST_PAUSE_MILLIS;
                problem = null;
                parksFromMillis = SharePartition.NONE;
            }
            logged &= partition.isAnyArchiving();
        }
        afterAttempt.run();
    }

    private void fail(List<RecordRange> owed, ApiError error) {
        led.context().usage().onDeadLetterFailure();
        parksFromMillis = 0;
        String topic = led.host()
                .policy()
                .settings()
                .get(ShareSettings.DEAD_LETTER_TOPIC)
                .orElse("its topic");
        problem = "The dead letter of offset %d cannot be written to %s. %s"
                .formatted(owed.get(0).first(), topic, error.message() == null ? error.code() : error.message());
        if (!OF_ONE_RECORD.contains(error.code())) {
            pause(led.nowMillis());
        } else if (owed.size() > 1) {
            singlyBelow = owed.get(owed.size() - 1).first() + 1;
        } else {
            nextOffset = owed.get(0).first() + 1;
            passHasFailed = true;
            // A topic may refuse every one of thousands.
            pausedUntilMillis = led.nowMillis() + FIRST_PAUSE_MILLIS;
        }
    }

    private void pause(long nowMillis) {
        if (pauseMillis == LONGEST_PAUSE_MILLIS && !logged) {
            logged = true;
            LOG.warn("Dead letters wait for {}. {}", led, problem());
        }
        pausedUntilMillis = nowMillis + pauseMillis;
        pauseMillis = Math.min(LONGEST_PAUSE_MILLIS, 2 * pauseMillis);
    }
}
