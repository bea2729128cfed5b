package io.rookery.settings;

import java.util.Arrays;
import java.util.List;
import java.util.Optional;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.function.UnaryOperator;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * The values that a setting allows, and their spelling.
 *
 * @param allowed ends the sentence "it must be ..."
 * @param reader empty for a text that is not allowed
 * @param normalizer respells an allowed text so that Kafka reads the same value from it
 */
public record ValueType<T>(
        DataType dataType, String allowed, Function<String, Optional<T>> reader, UnaryOperator<String> normalizer) {
    ValueType(DataType dataType, String allowed, Function<String, Optional<T>> reader) {
        this(dataType, allowed, reader, UnaryOperator.identity());
    }

    /** Kafka drops control characters around a value, and editors leave Unicode spaces there. */
    static String unpadded(String text) {
        return text.trim().strip();
    }

    public Optional<T> read(String text) {
        return reader.apply(unpadded(text));
    }

    /** The form in which an allowed text is stored. */
    String normalize(String text) {
        return normalizer.apply(unpadded(text));
    }

    public <U> ValueType<U> map(Function<T, U> conversion) {
        return new ValueType<>(dataType, allowed, text -> read(text).map(conversion), normalizer);
    }

    public ValueType<T> where(Predicate<T> rule, String nowAllowed) {
        return new ValueType<>(dataType, nowAllowed, text -> read(text).filter(rule), normalizer);
    }

    public ValueType<T> describedAs(String nowAllowed) {
        return new ValueType<>(dataType, nowAllowed, reader, normalizer);
    }

    /** Where Kafka tells clients of another type than the one that the text is read as. */
    public ValueType<T> reportedAs(DataType reported) {
        return new ValueType<>(reported, allowed, reader, normalizer);
    }

    public ValueType<T> normalizedBy(UnaryOperator<String> respelling) {
        return new ValueType<>(dataType, allowed, reader, respelling);
    }

    public ValueType<T> or(String word, T meaning) {
        return new ValueType<>(
                dataType,
                allowed + ", or " + word,
                text -> text.equals(word) ? Optional.of(meaning) : read(text),
                normalizer);
    }

    public ValueType<Optional<T>> optional() {
        return map(Optional::of).or("", Optional.empty()).describedAs(allowed);
    }

    public ValueType<List<T>> list() {
        return new ValueType<>(
                DataType.LIST,
                "a comma-separated list, each entry " + allowed,
                this::readList,
                text -> entries(text).map(this::normalize).collect(Collectors.joining(",")));
    }

    private Optional<List<T>> readList(String text) {
        List<Optional<T>> entries = entries(text).map(this::read).toList();
        return entries.contains(Optional.<T>empty())
                ? Optional.empty()
                : Optional.of(entries.stream().map(Optional::orElseThrow).toList());
    }

    private static Stream<String> entries(String list) {
        return Arrays.stream(list.split(",")).filter(entry -> !unpadded(entry).isEmpty());
    }
}
