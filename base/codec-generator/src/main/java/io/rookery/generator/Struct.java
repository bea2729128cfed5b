package io.rookery.generator;

import java.util.Comparator;
import java.util.List;

/** A named list of fields, in wire order. */
record Struct(String name, List<Field> fields) {
    List<Field> positionalFields() {
        return fields.stream().filter(field -> field.tag().isEmpty()).toList();
    }

    List<Field> taggedFields() {
        return fields.stream()
                .filter(field -> field.tag().isPresent())
                .sorted(Comparator.comparingInt(field -> field.tag().getAsInt()))
                .toList();
    }
}
