package io.rookery.settings;

import java.util.Collection;
import java.util.Collections;
import java.util.Comparator;
import java.util.Locale;
import java.util.stream.IntStream;

/** Guesses which name a misspelt one was meant to be. */
final class Spelling {
    private Spelling() {}

    static String nearest(String name, Collection<String> candidates) {
        // No real name is this long, and the comparison is quadratic.
        String typed = name.substring(0, Math.min(name.length(), 100)).toLowerCase(Locale.ROOT);
        return Collections.min(candidates, Comparator.comparingInt(candidate -> editDistance(typed, candidate)));
    }

    /** Whether one or two slips would explain it. */
    static boolean isCloseToAny(String name, Collection<String> candidates) {
        return candidates.stream()
                .anyMatch(candidate ->
                        Math.abs(candidate.length() - name.length()) <= 2 && editDistance(name, candidate) <= 2);
    }

    private static int editDistance(String from, String to) {
        int[] previous = IntStream.rangeClosed(0, to.length()).toArray();
        for (int row = 1; row <= from.length(); row++) {
            int[] current = new int[previous.length];
            current[0] = row;
            for (int column = 1; column < current.length; column++) {
                int replacement = previous[column - 1] + (from.charAt(row - 1) == to.charAt(column - 1) ? 0 : 1);
                current[column] = Math.min(replacement, Math.min(previous[column], current[column - 1]) + 1);
            }
            previous = current;
        }
        return previous[to.length()];
    }
}
