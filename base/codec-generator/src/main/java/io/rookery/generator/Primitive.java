package io.rookery.generator;

import java.util.Locale;
import java.util.Optional;
import java.util.stream.Stream;

/** The types that are not structures. Each has a method of its own name in the reader and the writer. */
enum Primitive {
    BOOL("boolean", "Boolean", "false"),
    INT8("byte", "Byte", "0"),
    INT16("short", "Short", "0"),
    INT32("int", "Integer", "0"),
    INT64("long", "Long", "0"),
    FLOAT64("double", "Double", "0"),
    ERROR("ErrorCode", "ErrorCode", "ErrorCode.NONE"),
    UUID("Uuid", "Uuid", "Uuid.ZERO"),
    STRING("String", "String", "\"\""),
    BYTES("Bytes", "Bytes", "Bytes.EMPTY"),
    RECORDS("Records", "Records", "Records.EMPTY");

    final String javaType;
    final String boxedType;
    final String emptyValue;

    Primitive(String javaType, String boxedType, String emptyValue) {
        this.javaType = javaType;
        this.boxedType = boxedType;
        this.emptyValue = emptyValue;
    }

    static Optional<Primitive> named(String name) {
        return Stream.of(values())
                .filter(type -> type.name().toLowerCase(Locale.ROOT).equals(name))
                .findFirst();
    }

    boolean isNumber() {
        return emptyValue.equals("0");
    }
}
