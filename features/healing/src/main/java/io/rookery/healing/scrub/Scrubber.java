package io.rookery.healing.scrub;

import static java.util.Objects.requireNonNull;

import io.rookery.log.manager.LogManager;
import io.rookery.log.repair.ScrubCheckpoint;
import io.rookery.protocol.ApiException;
import io.rookery.protocol.ErrorCode;
import io.rookery.protocol.TopicPartition;
import io.rookery.runtime.Environment;
import io.rookery.runtime.RateLimit;
import io.rookery.runtime.Timer;
import java.util.Deque;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.ConcurrentLinkedDeque;
import java.util.concurrent.Executor;
import java.util.concurrent.atomic.AtomicLong;
import org.jspecify.annotations.Nullable;

/** Runs the periodic scrub, and ahead of it those that are asked for, under one limit of their rate. Its lane owns its state. */
final class Scrubber implements AutoCloseable {
    private static final int MAX_STEP_BYTES = 4 << 20;
    private static final int MAX_REMEMBERED = 64;

    private record Requested(long id, Optional<String> topic, ScrubPass pass) {}

    private final LogManager logs;
    private final long intervalMillis;
    private final Environment environment;
    private final Executor lane;
    private final RateLimit limit;
    private final Timer ticks;
    private final AtomicLong checkedBytes = new AtomicLong();
    private final AtomicLong passes = new AtomicLong();

    /** Oldest first. Those that are done stay for a while, to be asked about. */
    private final Deque<Requested> requested = new ConcurrentLinkedDeque<>();

    private @Nullable ScrubSchedule schedule;
    private @Nullable ScrubPass periodic;
    private boolean checkpointIsStale;
    private boolean stepping;
    private volatile boolean closed;

    Scrubber(LogManager logs, long intervalMillis, long maxBytesPerSecond, Environment environment) {
        this.logs = logs;
        this.intervalMillis = intervalMillis;
        this.environment = environment;
        lane = environment.scheduler().lane("scrub");
        limit = new RateLimit(environment.clock());
        limit.set(maxBytesPerSecond);
        ticks = intervalMillis == 0
                ? Timer.NONE
                : environment.scheduler().every(ScrubSchedule.tickMillis(intervalMillis), lane, this::tick);
    }

    long checkedBytes() {
        return checkedBytes.get();
    }

    long passes() {
        return passes.get();
    }

    /** Starts a scrub of a topic or of all, unless the same one is under way, and returns its id. Any thread may call it. */
    synchronized long request(Optional<String> topic) {
        Optional<Requested> same = requested.stream()
                .filter(each -> each.topic().equals(topic) && !each.pass().isDone())
                .findFirst();
        if (same.isPresent()) {
            return same.get().id();
        }
        if (requested.size() >= MAX_REMEMBERED) {
            requested.remove(requested.stream()
                    .filter(each -> each.pass().isDone())
                    .findFirst()
                    .orElseThrow(() -> new ApiException(
                            ErrorCode.THROTTLING_QUOTA_EXCEEDED,
                            MAX_REMEMBERED + " scrubs are waiting. Ask again when some have ended.")));
        }
        List<TopicPartition> partitions = logs.partitions().stream()
                .filter(id -> topic.map(id.topic()::equals).orElse(true))
                .toList();
        // Drawn, so that an id from before a restart names nothing.
        var added = new Requested(environment.random().nextLong() | 1, topic, new ScrubPass(logs, partitions, 0));
        requested.add(added);
        lane.execute(this::wake);
        return added.id();
    }

    /** Any thread may ask. */
    Optional<ScrubPass> find(long id) {
        return requested.stream()
                .filter(each -> each.id() == id)
                .map(Requested::pass)
                .findFirst();
    }

    @Override
    public void close() {
        closed = true;
        ticks.cancel();
        lane.execute(() -> {
            requested.forEach(each -> each.pass().close());
            Optional.ofNullable(periodic).ifPresent(ScrubPass::close);
        });
    }

    private void tick() {
        List<TopicPartition> partitions = logs.partitions();
        long nowMillis = environment.clock().wallMillis();
        if (schedule == null) {
            schedule = resume(partitions, nowMillis);
        }
        schedule.onTick(
                ScrubPass.bytesOf(logs, partitions) + (long) partitions.size() * ScrubPass.BYTES_PER_LOG, nowMillis);
        if (periodic == null || periodic.isDone()) {
            periodic = new ScrubPass(logs, partitions, 0);
        }
        // A scrub that is behind its schedule never comes to rest.
        storeCheckpoint();
        wake();
    }

    private ScrubSchedule resume(List<TopicPartition> partitions, long nowMillis) {
        Optional<ScrubCheckpoint.Place> stored = logs.scrubCheckpoint().read();
        if (stored.isEmpty()) {
            return new ScrubSchedule(intervalMillis, 0, nowMillis - ScrubSchedule.tickMillis(intervalMillis));
        }
        ScrubCheckpoint.Place place = stored.get();
        periodic = new ScrubPass(
                logs,
                partitions.stream()
                        .filter(id -> id.compareTo(place.partition()) >= 0)
                        .toList(),
                partitions.contains(place.partition()) ? place.offset() : 0);
        return new ScrubSchedule(intervalMillis, place.aheadBytes(), place.wallMillis());
    }

    private void wake() {
        if (!stepping) {
            step();
        }
    }

    private void step() {
        stepping = false;
        Optional<ScrubPass> due = closed ? Optional.empty() : due();
        if (due.isEmpty()) {
            storeCheckpoint();
            return;
        }
        long reserved = limit.reserve();
        if (reserved > 0) {
            // Opening a segment costs the disk something, however small it is.
            limit.settle(reserved, Math.max(ScrubPass.BYTES_PER_LOG, advance(due.get(), (int)
                    Math.min(reserved, MAX_STEP_BYTES))));
        }
        stepping = true;
        long pauseMillis = limit.waitMillis();
        if (pauseMillis == 0) {
            lane.execute(this::step);
        } else {
            environment.scheduler().after(pauseMillis, () -> lane.execute(this::step));
        }
    }

    private Optional<ScrubPass> due() {
        return requested.stream()
                .map(Requested::pass)
                .filter(pass -> !pass.isDone())
                .findFirst()
                .or(() -> Optional.ofNullable(periodic)
                        .filter(pass -> !pass.isDone()
                                && (pass.isInSegment()
                                        || requireNonNull(schedule).isDue())));
    }

    private long advance(ScrubPass pass, int maxBytes) {
        long before = pass.checkedBytes();
        long cost = pass.step(maxBytes);
        checkedBytes.addAndGet(pass.checkedBytes() - before);
        if (pass == periodic) {
            requireNonNull(schedule).spend(cost);
            checkpointIsStale = true;
            passes.addAndGet(pass.isDone() ? 1 : 0);
        }
        return cost;
    }

    private void storeCheckpoint() {
        if (checkpointIsStale && !closed && periodic != null && schedule != null) {
            checkpointIsStale = false;
            ScrubPass pass = periodic;
            long aheadBytes = schedule.aheadBytes();
            pass.partition()
                    .or(() -> logs.partitions().stream().findFirst())
                    .ifPresent(next -> logs.scrubCheckpoint()
                            .write(new ScrubCheckpoint.Place(
                                    next,
                                    pass.offset(),
                                    aheadBytes,
                                    environment.clock().wallMillis())));
        }
    }
}
