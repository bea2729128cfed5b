package io.rookery.generator;

/** An inclusive range of versions, written {@code 3}, {@code 3-7} or {@code 3+}. */
record Versions(int first, int last) {
    static final Versions ALL = new Versions(0, Integer.MAX_VALUE);
    static final Versions NONE = new Versions(Integer.MAX_VALUE, -1);
    static final String SYNTAX = "\\d+(?:\\+|-\\d+)?";

    static Versions parse(String text) {
        String[] ends = text.split("[-+]", -1);
        int first = Integer.parseInt(ends[0]);
        if (text.endsWith("+")) {
            return new Versions(first, Integer.MAX_VALUE);
        }
        return new Versions(first, Integer.parseInt(ends[ends.length - 1]));
    }

    /** A Java condition that holds when the given expression is in the range. */
    String test(String version) {
        if (last == Integer.MAX_VALUE) {
            return version + " >= " + first;
        }
        return first == 0 ? version + " <= " + last : "%s >= %d && %s <= %d".formatted(version, first, version, last);
    }
}
