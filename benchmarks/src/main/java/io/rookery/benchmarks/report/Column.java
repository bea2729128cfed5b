package io.rookery.benchmarks.report;

import io.rookery.benchmarks.cluster.Kind;
import java.util.Optional;
import java.util.function.BiFunction;

/** A table's column: its heading, and what it shows in a row. */
record Column(String heading, BiFunction<Figures, Row, Optional<String>> cell) {
    static final Column RATIO =
            new Column("Ratio", (figures, row) -> figures.ratio(row).map(Figures::formatRatio));
    static final Column BETTER_KAFKA = new Column(
            "The better of Kafka 3.9 and 4.4",
            (figures, row) -> figures.ofBetterKafka(row).map(Figures::format));

    static Column of(Kind kind) {
        return new Column(kind.title(), (figures, row) -> figures.of(kind, row).map(Figures::format));
    }
}
