package io.rookery.broker.settings;

import java.util.Arrays;
import java.util.List;
import java.util.Optional;
import java.util.function.Function;
import java.util.function.Predicate;

/**
 * The values that a setting allows, and their spelling.
 *
 * @param allowed ends the sentence "it must be ..."
 * @param reader empty for a text that is not allowed
 */
record ValueType<T>(DataType dataType, String allowed, Function<String, Optional<T>> reader) {
    Optional<T> read(String text) {
        return reader.apply(text.strip());
    }

    <U> ValueType<U> map(Function<T, U> conversion) {
        return new ValueType<>(dataType, allowed, text -> read(text).map(conversion));
    }

    ValueType<T> where(Predicate<T> rule, String nowAllowed) {
        return new ValueType<>(dataType, nowAllowed, text -> read(text).filter(rule));
    }

    ValueType<T> describedAs(String nowAllowed) {
        return new ValueType<>(dataType, nowAllowed, reader);
    }

    /** Where Kafka tells clients of another type than the one that the text is read as. */
    ValueType<T> reportedAs(DataType reported) {
        return new ValueType<>(reported, allowed, reader);
    }

    ValueType<T> or(String word, T meaning) {
        return new ValueType<>(
                dataType, allowed + ", or " + word, text -> text.equals(word) ? Optional.of(meaning) : read(text));
    }

    ValueType<Optional<T>> optional() {
        return map(Optional::of).or("", Optional.empty()).describedAs(allowed);
    }

    ValueType<List<T>> list() {
        return new ValueType<>(DataType.LIST, "a comma-separated list, each entry " + allowed, this::readList);
    }

    private Optional<List<T>> readList(String text) {
        List<Optional<T>> entries = Arrays.stream(text.split(","))
                .filter(entry -> !entry.isBlank())
                .map(this::read)
                .toList();
        return entries.contains(Optional.<T>empty())
                ? Optional.empty()
                : Optional.of(entries.stream().map(Optional::orElseThrow).toList());
    }
}
