package io.rookery.generator;

import java.util.Optional;
import java.util.OptionalInt;

/**
 * One line of a structure.
 *
 * @param type a primitive's or a structure's name; for an array, that of its elements
 * @param nullable the versions in which it may be null
 */
record Field(
        String name,
        String type,
        boolean array,
        Versions nullable,
        Versions versions,
        OptionalInt tag,
        Optional<String> explicitDefault) {
    Optional<Primitive> primitive() {
        return Primitive.named(type);
    }

    boolean isEverNull() {
        return !nullable.equals(Versions.NONE);
    }

    /** Whether Java holds it by value. */
    boolean isScalar() {
        return !array
                && primitive()
                        .filter(type -> type.isNumber() || type == Primitive.BOOL)
                        .isPresent();
    }

    String javaType() {
        String plain = array
                ? "List<" + primitive().map(element -> element.boxedType).orElse(type) + ">"
                : primitive().map(value -> value.javaType).orElse(type);
        return isEverNull() ? "@Nullable " + plain : plain;
    }

    /** What it holds when a version lacks it or a builder is not told. */
    String defaultValue() {
        if (explicitDefault.isPresent()) {
            return explicitDefault.get();
        }
        if (isEverNull()) {
            return "null";
        }
        return array ? "List.of()" : primitive().map(value -> value.emptyValue).orElse(type + ".DEFAULT");
    }
}
