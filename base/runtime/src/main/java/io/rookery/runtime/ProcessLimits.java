package io.rookery.runtime;

import com.sun.management.UnixOperatingSystemMXBean;
import java.lang.management.ManagementFactory;

/** The files and the heap that a process may use, and how a broker divides them so that no use starves another. */
public record ProcessLimits(long files, long heapBytes) {
    private static final int MAX_SPARE_FILES = 2048;
    // An idle connection takes under half of this.
    private static final int HEAP_BYTES_PER_CONNECTION = 10_240;

    public static ProcessLimits ofThisProcess() {
        long files = ManagementFactory.getOperatingSystemMXBean() instanceof UnixOperatingSystemMXBean unix
                ? unix.getMaxFileDescriptorCount()
                : -1;
        return new ProcessLimits(
                files > 0 ? files : Integer.MAX_VALUE, Runtime.getRuntime().maxMemory());
    }

    /** How many files of logs may stay open, if the settings ask for so many. */
    public int logFiles(int wanted) {
        return (int) Math.min(wanted, files / 3);
    }

    public int connections(int logFilesWanted) {
        return (int) Math.min(files - logFiles(logFilesWanted) - spareFiles(), heapBytes / HEAP_BYTES_PER_CONNECTION);
    }

    /** Connections from other brokers, beyond {@link #connections}. */
    public int reservedConnections() {
        return spareFiles() / 4;
    }

    // For jars, checkpoints, ZooKeeper, HTTP and the connections between brokers.
    private int spareFiles() {
        return (int) Math.min(MAX_SPARE_FILES, files / 4);
    }
}
