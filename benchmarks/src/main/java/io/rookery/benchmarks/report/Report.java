package io.rookery.benchmarks.report;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.util.List;
import java.util.Set;

/** Writes the stored figures into the manual under a folder. */
public record Report(Path root, Results results, Machine machine) {
    static final String README = "README.md";
    static final String PAGE = "docs/performance.md";
    static final String PLOT = "docs/performance.svg";

    /** A report that writes to copies of the pages in another folder. */
    public Report onCopiesIn(Path folder) throws IOException {
        for (String page : List.of(README, PAGE)) {
            Files.createDirectories(folder.resolve(page).getParent());
            Files.copy(root.resolve(page), folder.resolve(page), StandardCopyOption.REPLACE_EXISTING);
        }
        return new Report(folder, results, machine);
    }

    /** Rewrites whatever shows one of these figures. Returns the tables, and says what still waits for figures. */
    public String write(Set<String> measured) throws IOException {
        Figures figures = results.load();
        var told = new StringBuilder();
        for (Table table : Tables.PAGE) {
            if (showsAny(table.rows(), measured)) {
                replace(PAGE, table.name(), table.markdown(figures));
                replace(PAGE, "machine", machine.sentence());
                told.append(table.markdown(figures)).append('\n');
            }
        }
        // These two draw on several sections, and would be left with holes after each but the last.
        Table headline = Tables.readme(machine);
        if (isDue(README, headline.rows(), measured, figures, told)) {
            replace(README, headline.name(), headline.markdown(figures));
        }
        if (isDue(PLOT, Tables.PLOT, measured, figures, told)) {
            Files.writeString(root.resolve(PLOT), Plot.svg(Tables.PLOT, figures));
        }
        return told.toString();
    }

    private static boolean isDue(
            String file, List<Row> rows, Set<String> measured, Figures figures, StringBuilder told) {
        if (!showsAny(rows, measured)) {
            return false;
        }
        boolean isComplete = figures.hasEveryKind(rows);
        told.append(file)
                .append(isComplete ? " is rewritten.\n" : " stays as it is until all its figures are measured.\n");
        return isComplete;
    }

    private static boolean showsAny(List<Row> rows, Set<String> figures) {
        return rows.stream().map(Row::figure).anyMatch(figures::contains);
    }

    private void replace(String page, String name, String content) throws IOException {
        Path file = root.resolve(page);
        Files.writeString(file, Markers.replace(Files.readString(file), name, content));
    }
}
