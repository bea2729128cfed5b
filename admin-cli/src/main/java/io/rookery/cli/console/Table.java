package io.rookery.cli.console;

import java.io.PrintWriter;
import java.util.ArrayList;
import java.util.Collection;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** Rows of cells under headings: aligned columns for a person, and objects named after the headings for a script. */
public final class Table {
    private static final int GAP = 2;
    private static final String NOTHING = "-";

    private final List<String> headings;
    private final List<List<Object>> rows = new ArrayList<>();

    public Table(String... headings) {
        this.headings = List.of(headings);
    }

    /** A cell is a string, a number, a boolean, a size, a collection of those, or an Optional of one. */
    public void add(Object... cells) {
        rows.add(List.of(cells));
    }

    public int size() {
        return rows.size();
    }

    public void print(PrintWriter out) {
        List<List<String>> lines = Stream.concat(
                        Stream.of(headings),
                        rows.stream().map(row -> row.stream().map(Table::text).toList()))
                .toList();
        String format = IntStream.range(0, headings.size())
                .mapToObj(column -> "%-" + (width(lines, column) + GAP) + "s")
                .collect(Collectors.joining());
        lines.forEach(line -> out.println(format.formatted(line.toArray()).stripTrailing()));
    }

    List<Map<String, Object>> objects() {
        List<String> names = headings.stream()
                .map(heading -> heading.toLowerCase(Locale.ROOT).replace('-', '_'))
                .toList();
        List<Map<String, Object>> objects = new ArrayList<>();
        for (List<Object> row : rows) {
            Map<String, Object> object = new LinkedHashMap<>();
            IntStream.range(0, names.size()).forEach(column -> object.put(names.get(column), row.get(column)));
            objects.add(object);
        }
        return objects;
    }

    private static String text(Object cell) {
        if (cell instanceof Optional<?> optional) {
            return optional.map(Table::text).orElse(NOTHING);
        }
        if (cell instanceof Collection<?> items) {
            return items.isEmpty() ? NOTHING : items.stream().map(Table::text).collect(Collectors.joining(","));
        }
        if (cell instanceof Boolean yes) {
            return yes ? "yes" : "no";
        }
        return Printable.line(cell.toString());
    }

    private static int width(List<List<String>> lines, int column) {
        return lines.stream().mapToInt(line -> line.get(column).length()).max().orElseThrow();
    }
}
