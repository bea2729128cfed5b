package io.rookery.healing.loop;

import io.rookery.controller.healing.OwnReassignment;
import io.rookery.controller.healing.PartitionFacts;
import io.rookery.protocol.TopicPartition;
import io.rookery.registry.topics.ReassignmentOwner;
import io.rookery.registry.topics.ReplicaAssignment;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/** Keeps the throttles of the controller's own reassignments in step with the setting, and from starving a copy. */
final class ThrottleAdjuster {
    static final long CHECK_MILLIS = 60_000;
    static final long PATIENCE_MILLIS = 180_000;
    private static final long LEAST_PROGRESS_BYTES = 1 << 20;
    // Beyond this multiple of the setting the throttle is lifted: what holds the copy back may be a broker's own rate.
    private static final int HIGHEST_MULTIPLE = 8;

    /** The fewest bytes that a copy has had left, since when, and the setting that its throttle derives from. */
    private record Progress(long bytesLeft, long sinceMillis, long setting) {}

    private Map<TopicPartition, Progress> progress = Map.of();

    /** A change of throttle, and its reason. */
    record Adjustment(OwnReassignment reassignment, String reason) {}

    static boolean isOwnCopy(PartitionFacts partition) {
        return partition.assignment().owner() != ReassignmentOwner.REQUEST
                && !partition.copying().isEmpty();
    }

    /** Call it with every own copy that is under way. */
    List<Adjustment> adjust(List<PartitionFacts> copies, DiskFacts disks, long setting, long nowMillis) {
        Map<TopicPartition, Progress> next = new HashMap<>();
        List<Adjustment> adjustments = new ArrayList<>();
        for (PartitionFacts partition : copies) {
            if (disks.bytes(partition.id(), partition.leader()).isEmpty()) {
                Optional.ofNullable(progress.get(partition.id())).ifPresent(known -> next.put(partition.id(), known));
                continue;
            }
            long left = partition.copying().stream()
                    .mapToLong(broker -> disks.bytesLeft(partition, broker).orElse(0L))
                    .sum();
            var fresh = new Progress(left, nowMillis, setting);
            Progress best = progress.getOrDefault(partition.id(), fresh);
            long throttle = partition.assignment().throttle();
            if (best.setting() != setting) {
                adjustments.add(adjustment(partition, setting, HealingSettings.THROTTLE.name() + " has changed"));
                best = fresh;
            } else if (left <= best.bytesLeft() - LEAST_PROGRESS_BYTES) {
                best = fresh;
            } else if (nowMillis - best.sinceMillis() >= PATIENCE_MILLIS && throttle != ReplicaAssignment.NO_THROTTLE) {
                boolean lifted = throttle / HIGHEST_MULTIPLE >= setting || throttle > Long.MAX_VALUE / 2;
                adjustments.add(adjustment(
                        partition,
                        lifted ? ReplicaAssignment.NO_THROTTLE : 2 * throttle,
                        "the copy has come no closer to its leader for three minutes"));
                best = fresh;
            }
            next.put(partition.id(), best);
        }
        progress = next;
        return adjustments;
    }

    private static Adjustment adjustment(PartitionFacts partition, long throttle, String reason) {
        ReplicaAssignment running = partition.assignment();
        return new Adjustment(new OwnReassignment(partition, running.target(), running.owner(), throttle), reason);
    }
}
