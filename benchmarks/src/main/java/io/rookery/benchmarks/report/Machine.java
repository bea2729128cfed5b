package io.rookery.benchmarks.report;

import com.sun.management.OperatingSystemMXBean;
import java.lang.management.ManagementFactory;

/** Where the figures are measured. */
public record Machine(int cores, long memoryBytes, String system, int javaVersion) {
    public static Machine current() {
        return new Machine(
                Runtime.getRuntime().availableProcessors(),
                ManagementFactory.getPlatformMXBean(OperatingSystemMXBean.class).getTotalMemorySize(),
                System.getProperty("os.name"),
                Runtime.version().feature());
    }

    String sentence() {
        return "The machine has %d cores and %d GB of memory, and runs %s and Java %d.\n"
                .formatted(cores, Math.round(memoryBytes / (double) (1 << 30)), system, javaVersion);
    }
}
