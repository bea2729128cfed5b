package io.rookery.benchmarks.report;

/** The comments in a page between which its generated parts stand. */
final class Markers {
    private static final String OPENING = "<!-- compare: ";
    private static final String END = "<!-- end -->";

    private Markers() {}

    static String replace(String page, String name, String content) {
        String begin = OPENING + name + " -->";
        int from = page.indexOf(begin);
        int to = page.indexOf(END, from);
        // With its own end missing, the next part's end would be taken, and the text between them lost.
        if (from < 0 || to < 0 || page.lastIndexOf(OPENING, to) != from) {
            throw new IllegalArgumentException(
                    "The page needs the line %s, and after it the line %s.".formatted(begin, END));
        }
        return page.substring(0, from) + begin + "\n\n" + content + "\n" + page.substring(to);
    }
}
