package io.rookery.selector;

import io.rookery.runtime.Quoting;

/** A filter is refused. The message is one line, with the place, the cause and the cure. */
public final class InvalidSelectorException extends IllegalArgumentException {
    private static final long serialVersionUID = 1L;
    private static final int SHOWN_CHARACTERS = 20;

    InvalidSelectorException(String filter, int index, String causeAndCure) {
        super("The filter is invalid at " + place(filter, index) + ": " + causeAndCure);
    }

    private static String place(String filter, int index) {
        String[] linesBefore = filter.substring(0, index).split("\r\n|\r|\n", -1);
        String before = linesBefore[linesBefore.length - 1];
        String line = filter.lines().count() > 1 || linesBefore.length > 1 ? "line " + linesBefore.length + ", " : "";
        String column = "column " + (before.codePointCount(0, before.length()) + 1);
        if (index == filter.length()) {
            return line + column + ", where it ends";
        }
        int[] shown = filter.substring(index)
                .codePoints()
                .takeWhile(character -> character != '\n' && character != '\r')
                .limit(SHOWN_CHARACTERS)
                .toArray();
        return line + column + ", near " + Quoting.quote(new String(shown, 0, shown.length));
    }
}
