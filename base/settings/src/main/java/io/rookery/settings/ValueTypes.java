package io.rookery.settings;

import java.util.Arrays;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.concurrent.TimeUnit;
import java.util.function.Function;
import java.util.regex.Pattern;

/** The types that many settings share. */
public final class ValueTypes {
    private ValueTypes() {}

    public static ValueType<String> text() {
        return new ValueType<>(DataType.STRING, "text", Optional::of);
    }

    /** Any text without a placeholder will do. No objection ever quotes one. */
    public static ValueType<Optional<String>> secret() {
        return text().optional().reportedAs(DataType.PASSWORD).describedAs("text, which is never shown");
    }

    public static ValueType<String> matching(String regex, String allowed) {
        return text().where(Pattern.compile(regex).asMatchPredicate(), allowed);
    }

    public static ValueType<String> className() {
        return matching("[\\p{javaJavaIdentifierPart}.]+", "the full name of a class")
                .reportedAs(DataType.CLASS);
    }

    public static ValueType<Boolean> flag() {
        return matching("(?i)true|false", "true or false")
                .map(Boolean::parseBoolean)
                .reportedAs(DataType.BOOLEAN);
    }

    public static ValueType<String> oneOf(String... words) {
        return text().where(List.of(words)::contains, "one of " + String.join(", ", words));
    }

    /** An enum whose constants are spelt in lower case. */
    public static <E extends Enum<E>> ValueType<E> oneOf(Class<E> type) {
        String[] words = Arrays.stream(type.getEnumConstants())
                .map(constant -> constant.name().toLowerCase(Locale.ROOT))
                .toArray(String[]::new);
        return oneOf(words).map(word -> Enum.valueOf(type, word.toUpperCase(Locale.ROOT)));
    }

    public static ValueType<Integer> integers(int least) {
        return integers(least, Integer.MAX_VALUE);
    }

    public static ValueType<Integer> integers(int least, int most) {
        return numbers(DataType.INT, Integer::valueOf)
                .where(value -> value >= least && value <= most, "a whole number from " + least + " to " + most);
    }

    /** Kafka sets no lower bound, and a negative number works there as 0 does. */
    public static ValueType<Integer> integersFromZero() {
        return integers(Integer.MIN_VALUE)
                .map(value -> Math.max(0, value))
                .describedAs(integers(0).allowed());
    }

    public static ValueType<Long> longs() {
        return numbers(DataType.LONG, Long::valueOf);
    }

    public static ValueType<Long> longs(long least) {
        return longs().where(value -> value >= least, "a whole number, at least " + least);
    }

    /** A count of some larger unit, read as milliseconds. */
    public static ValueType<Long> millisIn(TimeUnit unit, int least) {
        return integers(least).map(unit::toMillis);
    }

    public static ValueType<Double> ratio() {
        return numbers(DataType.DOUBLE, Double::valueOf)
                .where(value -> value >= 0 && value <= 1, "a number from 0 to 1");
    }

    public static ValueType<Double> positiveNumber() {
        return numbers(DataType.DOUBLE, Double::valueOf).where(value -> value > 0, "a number above 0");
    }

    private static <T extends Number> ValueType<T> numbers(DataType type, Function<String, T> parser) {
        return new ValueType<>(type, "a whole number", text -> {
            try {
                return Optional.of(parser.apply(text));
            } catch (NumberFormatException notANumber) {
                return Optional.empty();
            }
        });
    }
}
