package io.rookery.benchmarks;

import io.rookery.benchmarks.cluster.Kind;
import io.rookery.benchmarks.cluster.Workspace;
import io.rookery.benchmarks.report.Machine;
import io.rookery.benchmarks.report.Report;
import io.rookery.benchmarks.report.Results;
import io.rookery.benchmarks.workload.Scale;
import io.rookery.benchmarks.workload.Section;
import io.rookery.benchmarks.workload.Sections;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Iterator;
import java.util.List;
import java.util.concurrent.Callable;
import picocli.CommandLine;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

/** The command line of {@code benchmarks/compare}, which starts it in the root of the checkout. */
@Command(
        name = "benchmarks/compare",
        description = "Measures Rookery beside Apache Kafka, and rewrites the figures in the manual.")
public final class Compare implements Callable<Integer> {
    @Parameters(
            paramLabel = "SECTION",
            completionCandidates = SectionNames.class,
            description = "Any of ${COMPLETION-CANDIDATES}. By default, all.")
    private List<Section> sections = new ArrayList<>();

    @Option(
            names = "--kinds",
            paramLabel = "KIND",
            split = ",",
            description = "Any of ${COMPLETION-CANDIDATES}. By default, all.")
    private List<Kind> kinds = new ArrayList<>();

    @Option(names = "--quick", description = "Run in miniature, to see that all works. The manual stays as it is.")
    private boolean quick;

    @Option(
            names = {"-h", "--help"},
            usageHelp = true,
            description = "Show this help.")
    boolean help;

    private Compare() {}

    public static void main(String[] arguments) {
        System.exit(new CommandLine(new Compare())
                .registerConverter(Section.class, Compare::section)
                .execute(arguments));
    }

    @Override
    public Integer call() throws IOException, InterruptedException {
        Path checkout = Path.of("").toAbsolutePath();
        Path output = checkout.resolve(quick ? "target/compare/quick" : "target/compare");
        var report = new Report(checkout, new Results(output.resolve("results")), Machine.current());
        try (var workspace = new Workspace(checkout, output)) {
            Runtime.getRuntime().addShutdownHook(new Thread(() -> close(workspace)));
            var runner = new SectionRunner(workspace, new Scale(quick), quick ? report.onCopiesIn(output) : report);
            return runner.run(
                            sections.isEmpty() ? Sections.ALL : sections,
                            kinds.isEmpty() ? List.of(Kind.values()) : kinds)
                    ? 0
                    : 1;
        }
    }

    private static Section section(String name) {
        return Sections.ALL.stream()
                .filter(section -> section.name().equals(name))
                .findFirst()
                .orElseThrow(() -> new CommandLine.TypeConversionException("There is no section '%s'. Give any of %s."
                        .formatted(name, String.join(", ", new SectionNames()))));
    }

    private static void close(Workspace workspace) {
        try {
            workspace.close();
        } catch (IOException failure) {
            throw new UncheckedIOException(failure);
        }
    }

    static final class SectionNames implements Iterable<String> {
        @Override
        public Iterator<String> iterator() {
            return Sections.ALL.stream().map(Section::name).iterator();
        }
    }
}
