package io.rookery.generator;

/** The Java that reads and writes one field, in methods that have {@code in} or {@code out}. */
record FieldCode(Field field) {
    /** Reads the field, or gives its default in a version that lacks it. */
    String readIfPresent() {
        return field.versions().equals(Versions.ALL)
                ? read("in")
                : "%s ? %s : %s".formatted(field.versions().test("in.version()"), read("in"), field.defaultValue());
    }

    String writeIfPresent() {
        return field.versions().equals(Versions.ALL)
                ? write("out")
                : "if (%s) { %s }".formatted(field.versions().test("out.version()"), write("out"));
    }

    /** A tagged field is left out while it holds its default. */
    String isWorthTagging() {
        String differs = field.isScalar() ? "this.%s != %s" : "!Objects.equals(this.%s, %s)";
        return field.versions().test("out.version()") + " && " + differs.formatted(field.name(), field.defaultValue());
    }

    String read(String reader) {
        if (isSometimesNullable()) {
            return "(%s ? %s : %s)"
                    .formatted(field.nullable().test("in.version()"), read(reader, true), read(reader, false));
        }
        return read(reader, field.isEverNull());
    }

    String write(String writer) {
        if (isSometimesNullable()) {
            return "if (%s) { %s } else { %s }"
                    .formatted(field.nullable().test("out.version()"), write(writer, true), write(writer, false));
        }
        return write(writer, field.isEverNull());
    }

    private String read(String reader, boolean nullable) {
        boolean primitive = field.primitive().isPresent();
        if (field.array()) {
            String element = primitive ? "MessageReader::" + field.type() : field.type() + "::read";
            return "%s.%s(%s)".formatted(reader, method("array", nullable), element);
        }
        if (primitive) {
            return "%s.%s()".formatted(reader, method(field.type(), nullable));
        }
        return nullable
                ? "%s.nullableStruct(%s::read)".formatted(reader, field.type())
                : "%s.read(%s)".formatted(field.type(), reader);
    }

    private String write(String writer, boolean nullable) {
        boolean primitive = field.primitive().isPresent();
        String value = "this." + field.name();
        String struct = "(into, struct) -> struct.write(into)";
        if (field.array()) {
            return "%s.%s(%s, %s);"
                    .formatted(
                            writer,
                            method("array", nullable),
                            value,
                            primitive ? "MessageWriter::" + field.type() : struct);
        }
        if (primitive) {
            return "%s.%s(%s);".formatted(writer, method(field.type(), nullable), value);
        }
        return nullable
                ? "%s.nullableStruct(%s, %s);".formatted(writer, value, struct)
                : "%s.write(%s);".formatted(value, writer);
    }

    private boolean isSometimesNullable() {
        return field.isEverNull() && !field.nullable().equals(Versions.ALL);
    }

    private static String method(String plain, boolean nullable) {
        return nullable ? "nullable" + Character.toUpperCase(plain.charAt(0)) + plain.substring(1) : plain;
    }
}
