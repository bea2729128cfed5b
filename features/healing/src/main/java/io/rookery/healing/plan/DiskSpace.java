package io.rookery.healing.plan;

import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.Optional;

/**
 * The disks of a broker's log directories, taken together.
 *
 * @param freeBytes what is free once the deletions and reassignments that are under way have ended
 * @param usableBytes what a copy that starts now can count on
 */
public record DiskSpace(long totalBytes, long freeBytes, long usableBytes) {
    /** Free space changes a little between two measurements of one file system. */
    private static final long ALIKE_BYTES = 16 << 20;
    /** Some network file systems claim eight exbibytes, of which no sum could be taken. */
    private static final long MOST_BYTES = 1L << 52;

    public DiskSpace(long totalBytes, long freeBytes) {
        this(totalBytes, freeBytes, freeBytes);
    }

    /** Joins the directories that are online. Empty if there is none, or if one does not tell its size. */
    public static Optional<DiskSpace> ofDirectories(Collection<DiskSpace> directories) {
        if (directories.isEmpty() || directories.stream().anyMatch(directory -> !directory.isPlausible())) {
            return Optional.empty();
        }
        List<DiskSpace> disks = new ArrayList<>();
        for (DiskSpace directory : directories) {
            if (disks.stream().noneMatch(directory::seemsToBe)) {
                disks.add(directory);
            }
        }
        // A broker shares out new logs by their number, not their size, so the fullest disk takes its part of them.
        long leastUsable =
                disks.stream().mapToLong(DiskSpace::usableBytes).min().orElseThrow();
        return Optional.of(new DiskSpace(
                disks.stream().mapToLong(DiskSpace::totalBytes).sum(),
                disks.stream().mapToLong(DiskSpace::freeBytes).sum(),
                leastUsable * disks.size()));
    }

    public long usedBytes() {
        return totalBytes - freeBytes;
    }

    /**
     * How much may be copied here at once: it leaves a tenth of the disk free. Where less is free already, a tenth of
     * the rest may still be used, so that small replicas can always move.
     */
    public long roomForCopies() {
        return Math.max(0, Math.max(usableBytes - totalBytes / 10, usableBytes / 10));
    }

    /** What the controller may copy here by itself, so that this share stays free; negative if less is free already. */
    public long roomKeepingFree(int percent) {
        return usableBytes - totalBytes / 100 * percent;
    }

    /** While reassignments run: those that come take their room at once, and those that go give it up later. */
    public DiskSpace expecting(long comingBytes, long goingBytes) {
        return new DiskSpace(totalBytes, freeBytes - comingBytes + goingBytes, usableBytes - comingBytes);
    }

    DiskSpace afterGaining(long bytes) {
        return new DiskSpace(totalBytes, freeBytes - bytes, usableBytes - bytes);
    }

    private boolean isPlausible() {
        return totalBytes > 0 && totalBytes <= MOST_BYTES && usableBytes >= 0;
    }

    // Nothing names the file system. New disks of one model look alike too, but are nearly empty.
    private boolean seemsToBe(DiskSpace other) {
        return totalBytes == other.totalBytes
                && Math.abs(usableBytes - other.usableBytes) <= Math.min(ALIKE_BYTES, totalBytes / 1000)
                && usedBytes() > totalBytes / 10;
    }
}
