package io.rookery.runtime;

import java.util.regex.Pattern;

/** Keeps other people's text short, visible and on one line inside our messages. */
public final class Quoting {
    private static final int LONGEST = 200;
    private static final Pattern INVISIBLE = Pattern.compile("[\\p{C}\\p{Z}&&[^ ]]");

    private Quoting() {}

    public static String quote(String text) {
        String shown = text.length() > LONGEST ? text.substring(0, LONGEST) + "..." : text;
        return INVISIBLE
                .matcher("'" + shown + "'")
                .replaceAll(match -> "<U+%04X>".formatted(match.group().codePointAt(0)));
    }
}
