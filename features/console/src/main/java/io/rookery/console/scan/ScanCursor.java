package io.rookery.console.scan;

import io.rookery.console.visitor.ConsoleException;
import io.rookery.protocol.Uuid;
import java.util.Collection;
import java.util.List;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.stream.Collectors;
import java.util.stream.LongStream;
import java.util.stream.Stream;

/** What is left of a scan, as text for the page to send back. It grants nothing: each step is checked afresh. */
final class ScanCursor {
    private static final int RADIX = Character.MAX_RADIX;

    private ScanCursor() {}

    static String write(Uuid topicId, Collection<ScanSpan> spans) {
        var text = new StringBuilder(topicId.toString());
        for (ScanSpan span : spans) {
            text.append(LongStream.of(span.partition(), span.low(), span.high(), span.window(), span.rank())
                    .mapToObj(number -> Long.toString(number, RADIX))
                    .collect(Collectors.joining(",", " ", "")));
        }
        return text.toString();
    }

    /** By partition. */
    static SortedMap<Integer, ScanSpan> read(Uuid topicId, String cursor) {
        List<String> parts = List.of(cursor.split(" ", -1));
        if (!parts.get(0).equals(topicId.toString())) {
            throw new ConsoleException(409, "The topic has been deleted and created again. Start again.");
        }
        SortedMap<Integer, ScanSpan> spans = new TreeMap<>();
        for (String part : parts.subList(1, parts.size())) {
            long[] numbers = numbersIn(part);
            if (numbers.length != 5
                    || numbers[0] != (int) numbers[0]
                    || numbers[1] < 0
                    || numbers[2] < 0
                    || numbers[3] < 1) {
                throw ConsoleException.invalid("The cursor is malformed. Start again.");
            }
            spans.put((int) numbers[0], new ScanSpan((int) numbers[0], numbers[1], numbers[2], numbers[3], numbers[4]));
        }
        return spans;
    }

    private static long[] numbersIn(String part) {
        try {
            return Stream.of(part.split(",", -1))
                    .mapToLong(number -> Long.parseLong(number, RADIX))
                    .toArray();
        } catch (NumberFormatException malformed) {
            return new long[0];
        }
    }
}
