package io.rookery.benchmarks.report;

import io.rookery.benchmarks.cluster.Kind;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;

/** What has been measured, by kind and by the figure's name. */
record Figures(Map<Kind, Map<String, Double>> byKind) {
    static final String NOT_MEASURED = "–";

    Optional<Double> of(Kind kind, Row row) {
        return Optional.ofNullable(byKind.getOrDefault(kind, Map.of()).get(row.figure()))
                .filter(Double::isFinite);
    }

    Optional<Double> ofBetterKafka(Row row) {
        Stream<Double> both = Stream.of(Kind.KAFKA_3_9, Kind.KAFKA_4_4).flatMap(kind -> of(kind, row).stream());
        return row.better() == Row.Better.MORE ? both.max(Double::compare) : both.min(Double::compare);
    }

    Optional<Double> ratio(Row row) {
        return ofBetterKafka(row)
                .filter(kafka -> row.better() != Row.Better.NEITHER && kafka > 0)
                .flatMap(kafka -> of(Kind.ROOKERY, row).map(rookery -> rookery / kafka));
    }

    boolean hasEveryKind(List<Row> rows) {
        return rows.stream()
                .allMatch(row ->
                        Stream.of(Kind.values()).allMatch(kind -> of(kind, row).isPresent()));
    }

    /** About three digits, since no figure repeats more closely than that. */
    static String format(double figure) {
        return String.format(Locale.ROOT, figure >= 99.95 ? "%,.0f" : figure >= 9.995 ? "%.1f" : "%.2f", figure);
    }

    static String formatRatio(double ratio) {
        return String.format(
                Locale.ROOT, ratio >= 9.95 ? "%.0f" : ratio >= 1.995 ? "%.1f" : ratio >= 0.01 ? "%.2f" : "%.3f", ratio);
    }
}
