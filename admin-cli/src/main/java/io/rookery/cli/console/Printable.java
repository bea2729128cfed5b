package io.rookery.cli.console;

import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Keeps text that others wrote from moving the cursor, reordering what is shown or forging a line. */
public final class Printable {
    private static final Pattern CONTROLS =
            Pattern.compile("[\\p{Cc}\\p{Zl}\\p{Zp}\\x{202A}-\\x{202E}\\x{2066}-\\x{2069}&&[^\\t]]");

    private Printable() {}

    public static String line(String text) {
        return CONTROLS.matcher(text)
                .replaceAll(
                        match -> Matcher.quoteReplacement(escape(match.group().charAt(0))));
    }

    private static String escape(char control) {
        return switch (control) {
            case '\n' -> "\\n";
            case '\r' -> "\\r";
            default -> String.format(control <= 0xff ? "\\x%02x" : "\\u%04x", (int) control);
        };
    }
}
