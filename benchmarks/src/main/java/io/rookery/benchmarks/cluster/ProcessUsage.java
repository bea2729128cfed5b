package io.rookery.benchmarks.cluster;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** What a running JVM uses, as Linux tells it. */
final class ProcessUsage {
    private static final Pattern RESIDENT = Pattern.compile("VmRSS:\\s*(\\d+) kB");
    // The fields of a stat file, counted from the one after the thread's name.
    private static final int USER_TICKS = 11;
    private static final int SYSTEM_TICKS = 12;
    private static final double TICKS_PER_SECOND = 100;

    private ProcessUsage() {}

    static double cpuSeconds(Process process) {
        return process.info().totalCpuDuration().orElseThrow().toNanos() / 1e9;
    }

    static double compilerSeconds(Process process) {
        try (Stream<Path> threads = Files.list(folder(process).resolve("task"))) {
            return threads.mapToDouble(ProcessUsage::secondsIfCompiler).sum();
        } catch (IOException failure) {
            throw new UncheckedIOException(failure);
        }
    }

    static double residentMegabytes(Process process) {
        try {
            String status = Files.readString(folder(process).resolve("status"));
            return Long.parseLong(RESIDENT.matcher(status)
                            .results()
                            .findFirst()
                            .orElseThrow()
                            .group(1))
                    / 1024.0;
        } catch (IOException failure) {
            throw new UncheckedIOException(failure);
        }
    }

    private static double secondsIfCompiler(Path thread) {
        try {
            String stat = Files.readString(thread.resolve("stat"));
            // Linux cuts a thread's name to 15 characters.
            if (!stat.contains(" CompilerThre)")) {
                return 0;
            }
            String[] fields = stat.substring(stat.lastIndexOf(')') + 2).split(" ", -1);
            return (Long.parseLong(fields[USER_TICKS]) + Long.parseLong(fields[SYSTEM_TICKS])) / TICKS_PER_SECOND;
        } catch (IOException threadHasEnded) {
            return 0;
        }
    }

    private static Path folder(Process process) {
        return Path.of("/proc", String.valueOf(process.pid()));
    }
}
