package io.rookery.queues.group;

import io.rookery.api.metrics.MetricSink;
import java.util.concurrent.atomic.AtomicLong;

/** The sums over the share groups that a broker coordinates. Any thread may read them. */
final class ShareGroupCounters {
    /** What one group adds to the gauges. */
    record Counts(int groups, int members, int unstartedPartitions) {
        static final Counts NONE = new Counts(0, 0, 0);
    }

    private final AtomicLong groups = new AtomicLong();
    private final AtomicLong members = new AtomicLong();
    private final AtomicLong unstartedPartitions = new AtomicLong();
    private final AtomicLong assignments = new AtomicLong();

    void replace(Counts before, Counts after) {
        groups.addAndGet(after.groups() - before.groups());
        members.addAndGet(after.members() - before.members());
        unstartedPartitions.addAndGet(after.unstartedPartitions() - before.unstartedPartitions());
    }

    void countAssignment() {
        assignments.incrementAndGet();
    }

    void report(MetricSink sink) {
        sink.gauge("rookery_share_groups", "The share groups that this broker coordinates.", groups.get());
        sink.gauge("rookery_share_group_members", "The members of those groups.", members.get());
        sink.gauge(
                "rookery_share_group_unstarted_partitions",
                "Partitions that those groups subscribe to, and that no member gets until the group's start in them is stored.",
                unstartedPartitions.get());
        sink.counter(
                "rookery_share_group_assignments",
                "Times that this broker has changed a share group's assignment.",
                assignments.get());
    }
}
