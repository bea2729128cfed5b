package io.rookery.benchmarks.workload;

/** The size of a run: in full, or in a miniature that shows only that the workloads work. */
public record Scale(boolean isQuick) {
    int of(int full, int quick) {
        return isQuick ? quick : full;
    }

    int rounds(int full) {
        return of(full, 1);
    }

    double seconds(double full) {
        return isQuick ? Math.min(full, 1) : full;
    }
}
