package io.rookery.coordinator;

import java.util.regex.Pattern;

/** Clients choose their names freely, and a name must not be able to forge a log line. */
public final class LogText {
    private static final Pattern UNPRINTABLE = Pattern.compile("[\\p{Cc}\\p{Cf}\\p{Zl}\\p{Zp}]");
    private static final int MAX_LENGTH = 255;

    private LogText() {}

    public static String quote(String text) {
        String shown = text.length() > MAX_LENGTH ? text.substring(0, MAX_LENGTH) + "..." : text;
        return "'" + UNPRINTABLE.matcher(shown).replaceAll("?") + "'";
    }
}
