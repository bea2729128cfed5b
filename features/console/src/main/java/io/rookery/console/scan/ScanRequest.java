package io.rookery.console.scan;

import io.rookery.protocol.records.RecordMatcher;

/**
 * What the page asks for in one step. The last three texts are conditions, which do not count if they are empty.
 *
 * @param partition -1 for all
 * @param at the offset or the time, for those two kinds of start
 * @param cursor from the step before, or empty
 * @param wanted how many more records the page would like
 * @param bound a rank; partitions whose remaining records cannot come before it are not read
 * @param header a name, or a name, = and a value
 */
public record ScanRequest(
        String topic,
        int partition,
        From from,
        long at,
        String cursor,
        int wanted,
        long bound,
        String key,
        String header,
        String text) {

    /** Where a scan starts. From the newest records it goes back, and a live one never ends. */
    public enum From {
        NEWEST,
        OLDEST,
        OFFSET,
        TIME,
        LIVE
    }

    boolean goesBack() {
        return from == From.NEWEST;
    }

    RecordMatcher matcher() {
        RecordMatcher matcher = RecordMatcher.ANY;
        matcher = key.isEmpty() ? matcher : matcher.withKey(key);
        matcher = header.isEmpty() ? matcher : matcher.withHeader(header);
        return text.isEmpty() ? matcher : matcher.withText(text);
    }

    boolean isSearch() {
        return !(key.isEmpty() && header.isEmpty() && text.isEmpty());
    }
}
