package io.rookery.benchmarks.report;

import io.rookery.benchmarks.cluster.Kind;
import java.util.List;
import java.util.Locale;
import java.util.stream.Stream;

/** An SVG picture with a panel for each figure, and in it a bar for each kind. */
final class Plot {
    private static final int PANEL_WIDTH = 360;
    private static final int PANEL_HEIGHT = 106;
    private static final int BAR_LEFT = 66;
    private static final int LONGEST_BAR = 215;
    private static final int BAR_PITCH = 22;

    private Plot() {}

    /** Every kind must have every figure. */
    static String svg(List<Row> rows, Figures figures) {
        int width = 2 * PANEL_WIDTH;
        int height = (rows.size() + 1) / 2 * PANEL_HEIGHT + 12;
        var svg = new StringBuilder("""
                <svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 %d %d" font-family="sans-serif" font-size="12" fill="#222">
                <rect width="%d" height="%d" fill="#fff"/>
                """.formatted(width, height, width, height));
        for (int index = 0; index < rows.size(); index++) {
            svg.append("<g transform=\"translate(%d %d)\">\n"
                    .formatted(16 + index % 2 * PANEL_WIDTH, 24 + index / 2 * PANEL_HEIGHT));
            svg.append(panel(rows.get(index), figures)).append("</g>\n");
        }
        return svg.append("</svg>\n").toString();
    }

    private static String panel(Row row, Figures figures) {
        var panel =
                new StringBuilder("""
                  <text font-weight="bold">%s <tspan font-weight="normal" fill="#666">(%s is better)</tspan></text>
                """.formatted(row.label(), row.better().name().toLowerCase(Locale.ROOT)));
        double largest = Stream.of(Kind.values())
                .mapToDouble(kind -> figures.of(kind, row).orElseThrow())
                .max()
                .orElseThrow();
        int baseline = 24;
        for (Kind kind : Kind.values()) {
            double figure = figures.of(kind, row).orElseThrow();
            long length = Math.max(1, Math.round(LONGEST_BAR * figure / largest));
            String colour = kind == Kind.ROOKERY ? "#1f6fb5" : "#aab2ba";
            panel.append("  <text y=\"%d\">%s</text>".formatted(baseline, kind.title()));
            panel.append("<rect x=\"%d\" y=\"%d\" width=\"%d\" height=\"16\" fill=\"%s\"/>"
                    .formatted(BAR_LEFT, baseline - 12, length, colour));
            panel.append("<text x=\"%d\" y=\"%d\">%s</text>\n"
                    .formatted(BAR_LEFT + length + 6, baseline, Figures.format(figure)));
            baseline += BAR_PITCH;
        }
        return panel.toString();
    }
}
