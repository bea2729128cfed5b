package io.rookery.benchmarks.report;

import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** A Markdown table, which stands between the markers of its name. */
record Table(String name, String heading, List<Column> columns, List<Row> rows) {
    String markdown(Figures figures) {
        var text = new StringBuilder(line(heading, columns.stream().map(Column::heading)));
        text.append("|---|").append("--:|".repeat(columns.size())).append('\n');
        for (Row row : rows) {
            text.append(line(
                    row.label(),
                    columns.stream()
                            .map(column -> column.cell().apply(figures, row).orElse(Figures.NOT_MEASURED))));
        }
        return text.toString();
    }

    private static String line(String first, Stream<String> cells) {
        return (first.isEmpty() ? "|" : "| " + first) + cells.collect(Collectors.joining(" | ", " | ", " |\n"));
    }
}
