package io.rookery.cli.console;

import java.util.Collection;
import java.util.Locale;
import java.util.stream.Collectors;

/** Pieces of sentences. */
public final class Words {
    private static final int MOST_LISTED = 8;

    private Words() {}

    public static String count(long number, String noun) {
        return number + " " + noun + (number == 1 ? "" : "s");
    }

    /** The first few, and how many more there are. */
    public static String some(Collection<?> items) {
        String first = items.stream().limit(MOST_LISTED).map(Object::toString).collect(Collectors.joining(", "));
        return items.size() > MOST_LISTED ? first + " and " + (items.size() - MOST_LISTED) + " more" : first;
    }

    /** As in 1:05:30. */
    public static String clock(long seconds) {
        return String.format(Locale.ROOT, "%d:%02d:%02d", seconds / 3600, seconds / 60 % 60, seconds % 60);
    }
}
