package io.rookery.healing.plan;

import java.util.List;

/** The share of a disk up to which balancing fills it. No plan changes it, since no plan changes the sum of bytes. */
record DiskCeiling(double share) {
    private static final double USUAL_SHARE = 0.75;
    /** If all disks are fuller than is usual, replicas must still be able to move between them. */
    private static final double MARGIN_ABOVE_MEAN = 0.02;
    /** From the usual ceiling, this part of the way to a full disk is 85%. */
    private static final double NEARLY_FULL = 0.4;

    static DiskCeiling of(List<DraftBroker> brokers) {
        if (brokers.isEmpty() || brokers.stream().anyMatch(broker -> broker.disk.isEmpty())) {
            return new DiskCeiling(USUAL_SHARE);
        }
        List<DiskSpace> disks =
                brokers.stream().flatMap(broker -> broker.disk.stream()).toList();
        double mean = (double) disks.stream().mapToLong(DiskSpace::usedBytes).sum()
                / disks.stream().mapToLong(DiskSpace::totalBytes).sum();
        return new DiskCeiling(Math.min(1, Math.max(USUAL_SHARE, mean + MARGIN_ABOVE_MEAN)));
    }

    long roomOn(DiskSpace disk) {
        return (long) (share * disk.totalBytes()) - disk.usedBytes();
    }

    /** Zero if the disk is not known. */
    double usedShare(DraftBroker broker) {
        return broker.disk
                .map(disk -> share - (double) broker.roomBelowCeiling / disk.totalBytes())
                .orElse(0.0);
    }

    boolean isNearlyFull(DraftBroker broker) {
        return usedShare(broker) > share + (1 - share) * NEARLY_FULL;
    }
}
