package io.rookery.benchmarks.report;

import static org.assertj.core.api.Assertions.assertThat;

import io.rookery.benchmarks.cluster.Kind;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** On copies of the manual's real pages, so that a marker that is lost there shows before a long run does. */
class ReportTest {
    private static final Path CHECKOUT = Path.of("..");
    private static final Map<String, Double> ALL = Tables.PAGE.stream()
            .flatMap(table -> table.rows().stream())
            .collect(Collectors.toMap(Row::figure, row -> 4321.0));

    @TempDir
    Path folder;

    private Results results;
    private Report report;

    @BeforeEach
    void copyThePages() throws IOException {
        results = new Results(folder.resolve("results"));
        report = new Report(CHECKOUT, results, new Machine(96, 7L << 30, "Linux", 25)).onCopiesIn(folder);
    }

    @Test
    void aWholeRunFillsEveryTableAndThePlot() throws IOException {
        for (Kind kind : Kind.values()) {
            results.store("all", kind, ALL);
        }

        report.write(ALL.keySet());

        assertThat(read(Report.PAGE))
                .contains("96 cores and 7 GB of memory, and runs Linux and Java 25")
                .contains(Tables.PAGE.stream()
                        .flatMap(table -> table.rows().stream())
                        .map(row -> row.label() + " | 4,321 |")
                        .toList());
        assertThat(read(Report.README)).contains("Three brokers on 96 cores", "| Bulk, MB/s | 4,321 | 4,321 |");
        assertThat(read(Report.PLOT)).contains(">4,321<");
    }

    @Test
    void aSectionRewritesOnlyItsOwnTables() throws IOException {
        results.store("speed", Kind.ROOKERY, Map.of("bulk_mb_per_s", 7654.0));
        results.store("start", Kind.ROOKERY, Map.of("start_s", 4321.0));

        report.write(Set.of("bulk_mb_per_s"));

        assertThat(read(Report.PAGE))
                .contains("| Bulk, MB/s | 7,654 | – | – | – |")
                .doesNotContain("together, s | 4,321");
        assertThat(folder.resolve(Report.README)).hasSameTextualContentAs(CHECKOUT.resolve(Report.README));
        assertThat(folder.resolve(Report.PLOT)).doesNotExist();
    }

    @Test
    void aLaterRunReplacesItsKindsFiguresAndKeepsTheOthers() throws IOException {
        results.store("start", Kind.KAFKA_4_4, Map.of("start_s", 8.0));
        results.store("start", Kind.ROOKERY, Map.of("start_s", 3.0, "started_memory_mb", 100.0));
        results.store("start", Kind.ROOKERY, Map.of("start_s", 2.0));

        assertThat(report.write(Set.of("start_s")))
                .contains("together, s | 2.00 | – | 8.00 | 0.25 |", "start, MB | – | – | – | – |");
    }

    private String read(String page) throws IOException {
        return Files.readString(folder.resolve(page));
    }
}
