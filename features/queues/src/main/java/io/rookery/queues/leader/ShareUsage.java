package io.rookery.queues.leader;

import static java.util.Objects.requireNonNull;

import io.rookery.api.metrics.MetricSink;
import io.rookery.coordinator.progress.ProgressSettings;
import io.rookery.queues.settings.QueueSettings;
import io.rookery.queues.settings.ShareSettings;
import io.rookery.queues.state.DeliveryListener;
import io.rookery.queues.state.DeliveryListener.Event;
import io.rookery.queues.state.RecordRange;
import io.rookery.queues.state.SharePartition;
import io.rookery.queues.state.ShareSummary;
import io.rookery.runtime.StripedCounter;
import io.rookery.settings.BrokerSettings;
import java.util.EnumMap;
import java.util.Map;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.atomic.LongAdder;
import org.jspecify.annotations.Nullable;

/** What a broker's share groups hold and have done, for its limits and its metrics. Any thread may use it. */
public final class ShareUsage {
    // Below this, a partition is not the one that fills the broker.
    private static final int ASSURED_RANGES = 100;
    private static final long MAX_CACHED_BYTES = 32 << 20;
    private static final int PARKING_PAUSE_MILLIS = 600_000;

    /** One loaded partition's part of the totals. */
    final class Part implements DeliveryListener {
        private final ShareGroupSeries.Values group;
        private long ownRanges;
        private long ownHeld;
        private long ownBackingOff;
        private long ownArchiving;
        private long ownParked;

        private Part(String groupId) {
            group = groups.open(groupId);
            partitions.incrementAndGet();
        }

        @Override
        public void on(Event event, RecordRange range) {
            (event == Event.REMOVED_BY_RETENTION ? group.removed : counter(event)).add(range.size());
        }

        void update(@Nullable SharePartition partition) {
            ShareSummary now = partition == null ? new ShareSummary(0, 0, 0, 0, 0, 0, 0) : partition.summary(0);
            long nowRanges = partition == null ? 0 : partition.rangeCount();
            ranges.add(nowRanges - ownRanges);
            ownRanges = nowRanges;
            ownHeld = move(held, ownHeld, now.held());
            ownBackingOff = move(backingOff, ownBackingOff, now.backingOff());
            ownArchiving = move(group.deadLettersWaiting, ownArchiving, now.deadLettersWaiting());
            ownParked = move(
                    parked,
                    ownParked,
                    partition == null ? 0 : partition.parked().bytes());
        }

        void close() {
            update(null);
            groups.close(group);
            partitions.decrementAndGet();
        }

        private static long move(LongAdder total, long before, long after) {
            if (after != before) {
                total.add(after - before);
            }
            return after;
        }
    }

    private final int maxSessions;
    private final int maxPartitionRanges;
    private final int maxRanges;
    private final long maxParkedInCluster;
    private final ShareGroupSeries groups = new ShareGroupSeries();
    private final Map<Event, LongAdder> events = new EnumMap<>(Event.class);
    private final AtomicInteger sessions = new AtomicInteger();
    private final AtomicInteger partitions = new AtomicInteger();
    private final StripedCounter ranges;
    private final LongAdder held = new LongAdder();
    private final LongAdder backingOff = new LongAdder();
    private final LongAdder parked = new LongAdder();
    private final StripedCounter cachedBytes = new StripedCounter(MAX_CACHED_BYTES / 2);
    private final AtomicLong deadLetterFailures = new AtomicLong();
    private volatile long parksFromMillis = Long.MIN_VALUE;

    public ShareUsage(BrokerSettings settings) {
        maxSessions = settings.get(ShareSettings.MAX_SHARE_SESSIONS);
        maxPartitionRanges = settings.get(QueueSettings.PARTITION_MAX_RANGES);
        maxRanges = settings.get(QueueSettings.MAX_RANGES);
        ranges = StripedCounter.forLimit(maxRanges);
        maxParkedInCluster = settings.get(ProgressSettings.MAX_BYTES) / 4;
        for (Event event : Event.values()) {
            events.put(event, new LongAdder());
        }
    }

    public boolean tryOpenSession() {
        return sessions.getAndUpdate(open -> Math.min(maxSessions - 1, open) + 1) < maxSessions;
    }

    public void closeSession() {
        sessions.decrementAndGet();
    }

    public void report(MetricSink sink) {
        sink.gauge("rookery_share_sessions", "Open share sessions.", sessions.get());
        sink.gauge(
                "rookery_share_partitions",
                "Partitions in use by share groups, once for each group.",
                partitions.get());
        sink.gauge("rookery_share_ranges", "Ranges of unfinished records in memory.", ranges.sum());
        sink.gauge("rookery_share_records_held", "Records that members of share groups hold.", held.sum());
        sink.gauge("rookery_share_records_backing_off", "Records that wait for their next delivery.", backingOff.sum());
        sink.gauge("rookery_share_parked_bytes", "Stored copies of the records whose dead letters wait.", parked.sum());
        groups.report(sink);
        count(sink, "acquired", "Deliveries of records to members of share groups.", Event.ACQUIRED);
        count(sink, "accepted", "Records that members have accepted.", Event.ACCEPTED);
        count(sink, "released", "Records that members have released.", Event.RELEASED);
        count(sink, "rejected", "Records that members have rejected.", Event.REJECTED);
        count(sink, "timed_out", "Records whose locks ran out.", Event.LOCK_EXPIRED);
        count(sink, "abandoned", "Records that members held when their sessions ended.", Event.ABANDONED);
        count(sink, "exhausted", "Records that were given up at the delivery limit.", Event.EXHAUSTED);
        count(sink, "skipped", "Offsets that had no record for a share group.", Event.SKIPPED);

        count(sink, "redriven", "Finished records that were made available again.", Event.REDRIVEN);
        sink.counter(
                "rookery_share_dead_letters",
                "Dead letters written.",
                counter(Event.DEAD_LETTERED).sum());
        sink.counter(
                "rookery_share_dead_letter_failures",
                "Failed attempts to write dead letters.",
                deadLetterFailures.get());
    }

    Part newPart(String groupId) {
        return new Part(groupId);
    }

    /** One broker may come to store what all of them park, and must keep room for everybody's progress. */
    long roomToPark(int brokers, long nowMillis) {
        return nowMillis < parksFromMillis ? 0 : maxParkedInCluster / Math.max(1, brokers) - parked.sum();
    }

    void pauseParking(long nowMillis) {
        parksFromMillis = nowMillis + PARKING_PAUSE_MILLIS;
    }

    /** Whether a partition that has so many ranges may take on new records. */
    boolean hasRoomBeside(int ownRanges) {
        return ownRanges < ASSURED_RANGES || (ownRanges < maxPartitionRanges && ranges.isBelow(maxRanges));
    }

    void addCached(long bytes) {
        cachedBytes.add(bytes);
    }

    boolean isCacheFull() {
        return cachedBytes.isAbove(MAX_CACHED_BYTES);
    }

    void onDeadLetterFailure() {
        deadLetterFailures.incrementAndGet();
    }

    private void count(MetricSink sink, String what, String help, Event event) {
        sink.counter("rookery_share_records_" + what, help, counter(event).sum());
    }

    private LongAdder counter(Event event) {
        return requireNonNull(events.get(event));
    }
}
