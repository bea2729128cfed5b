package io.rookery.benchmarks;

import io.rookery.benchmarks.cluster.Kind;
import io.rookery.benchmarks.cluster.Timing;
import io.rookery.benchmarks.cluster.Workspace;
import io.rookery.benchmarks.report.Report;
import io.rookery.benchmarks.workload.Clusters;
import io.rookery.benchmarks.workload.Measurement;
import io.rookery.benchmarks.workload.Scale;
import io.rookery.benchmarks.workload.Section;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.FutureTask;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;

/** Runs sections, and stores each figure as soon as it is measured. A failure loses only its own figures. */
final class SectionRunner {
    private static final long LIMIT_MINUTES = 5;

    private final Workspace workspace;
    private final Scale scale;
    private final Report report;
    private final long began = System.nanoTime();
    private final List<String> failures = new ArrayList<>();

    SectionRunner(Workspace workspace, Scale scale, Report report) {
        this.workspace = workspace;
        this.scale = scale;
        this.report = report;
    }

    /** Returns whether nothing failed. */
    boolean run(List<Section> sections, List<Kind> kinds) throws InterruptedException {
        for (Section section : sections) {
            long sectionBegan = System.nanoTime();
            try {
                Set<String> measured = new HashSet<>();
                for (Kind kind : kinds) {
                    if (section.kinds().contains(kind)) {
                        measured.addAll(run(section, kind));
                    }
                }
                System.out.print("\n" + report.write(measured));
            } catch (IOException | RuntimeException failure) {
                fail(section.name(), failure);
            }
            say("%s took %s".formatted(section.name(), minutesSince(sectionBegan)));
        }
        say(failures.isEmpty() ? "Done" : "These failed: " + String.join("; ", failures));
        return failures.isEmpty();
    }

    private Set<String> run(Section section, Kind kind) throws IOException, InterruptedException {
        Path logs = workspace.logTo(section.name() + "." + kind);
        Map<String, Double> figures = new TreeMap<>();
        try (var clusters = new Clusters(workspace, kind, scale, section.settings())) {
            for (Measurement measurement : section.measurements()) {
                String name = "%s on %s, %s".formatted(section.name(), kind, measurement.title());
                say(name);
                var task = new FutureTask<>(() -> measurement.measure(clusters));
                new Thread(task, "measurement").start();
                try {
                    Map<String, Double> measured = new TreeMap<>(task.get(LIMIT_MINUTES, TimeUnit.MINUTES));
                    requireNotEnded();
                    measured.forEach(
                            (figure, value) -> System.out.printf(Locale.ROOT, "        %s %.3f%n", figure, value));
                    figures.putAll(measured);
                    report.results().store(section.name(), kind, figures);
                } catch (ExecutionException failure) {
                    fail(name + " (see " + logs + ")", failure);
                } catch (TimeoutException stuck) {
                    // Its clients may still run, and would spoil the other figures of this cluster.
                    task.cancel(true);
                    fail(name + " (see " + logs + ")", stuck);
                    break;
                }
            }
        } finally {
            workspace.clear();
        }
        return figures.keySet();
    }

    private void fail(String what, Exception failure) throws InterruptedException {
        requireNotEnded();
        failures.add(what);
        say("FAILED: " + what);
        failure.printStackTrace(System.out);
    }

    /** After Ctrl-C the servers are gone, and what a measurement then yields means nothing. */
    private void requireNotEnded() throws InterruptedException {
        if (workspace.isClosed()) {
            throw new InterruptedException("The run was ended");
        }
    }

    private void say(String progress) {
        System.out.printf("[%s] %s%n", minutesSince(began), progress);
    }

    private static String minutesSince(long nanos) {
        long seconds = Math.round(Timing.secondsSince(nanos));
        return "%d:%02d".formatted(seconds / 60, seconds % 60);
    }
}
