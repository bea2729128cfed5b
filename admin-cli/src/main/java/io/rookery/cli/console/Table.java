package io.rookery.cli.console;

import java.io.PrintWriter;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.IntStream;

/** Rows of cells, printed in aligned columns under their headings. */
public final class Table {
    private static final int GAP = 2;

    private final List<List<String>> rows = new ArrayList<>();

    public Table(String... headings) {
        rows.add(List.of(headings));
    }

    public void add(Object... cells) {
        rows.add(Arrays.stream(cells)
                .map(cell -> Printable.line(cell.toString()))
                .toList());
    }

    public void print(PrintWriter out) {
        String format = IntStream.range(0, rows.get(0).size())
                .mapToObj(column -> "%-" + (width(column) + GAP) + "s")
                .collect(Collectors.joining());
        rows.forEach(row -> out.println(format.formatted(row.toArray()).stripTrailing()));
    }

    private int width(int column) {
        return rows.stream().mapToInt(row -> row.get(column).length()).max().orElseThrow();
    }
}
