package io.rookery.generator;

import java.util.List;
import java.util.function.Function;
import java.util.stream.Collectors;

/** The Java record for one structure: its reader, writer and builder. */
record StructCode(MessageDefinition message, Struct struct) {
    String source(String implementsClause, String moreMembers) {
        String components = join(struct.fields(), ", ", field -> field.javaType() + " " + field.name());
        String members = String.join("\n", reader(), writer(), releaser(), builder(), moreMembers);
        return "public record %s(%s)%s {\n%s}\n"
                .formatted(struct.name(), components, implementsClause, members.indent(4));
    }

    private String reader() {
        String positional = join(
                struct.positionalFields(),
                "",
                field -> "%s %s = %s;\n"
                        .formatted(field.javaType(), field.name(), new FieldCode(field).readIfPresent()));
        return "public static %s read(MessageReader in) {\n%s}\n"
                .formatted(struct.name(), (positional + taggedReader() + construct()).indent(4));
    }

    private String taggedReader() {
        if (struct.taggedFields().isEmpty()) {
            return "in.skipTaggedFields();\n";
        }
        String defaults = join(struct.taggedFields(), "", StructCode::declaration);
        String cases = join(
                struct.taggedFields(),
                "",
                field -> "if (tag == %d && %s) { %s = %s; }\n"
                        .formatted(
                                field.tag().getAsInt(),
                                field.versions().test("in.version()"),
                                field.name(),
                                new FieldCode(field).read("tagged")));
        return defaults + """
                for (int left = in.taggedFieldCount(); left > 0; left--) {
                    int tag = in.tag();
                    MessageReader tagged = in.taggedField();
                %s}
                """.formatted(cases.indent(4));
    }

    private String writer() {
        List<Field> tagged = struct.taggedFields();
        String body = join(struct.positionalFields(), "", field -> new FieldCode(field).writeIfPresent() + "\n")
                + join(
                        tagged,
                        "",
                        field -> "boolean %sIsSet = %s;\n"
                                .formatted(field.name(), new FieldCode(field).isWorthTagging()))
                + "out.taggedFieldCount(0%s);\n"
                        .formatted(join(tagged, "", field -> " + (%sIsSet ? 1 : 0)".formatted(field.name())))
                + join(
                        tagged,
                        "",
                        field -> "if (%sIsSet) { out.taggedField(%d, tagged -> { %s }); }\n"
                                .formatted(field.name(), field.tag().getAsInt(), new FieldCode(field).write("tagged")));
        return "public void write(MessageWriter out) {\n%s}\n".formatted(body.indent(4));
    }

    private String releaser() {
        String body =
                join(struct.fields().stream().filter(message::holdsRecords).toList(), "", field -> {
                    String release = field.array() ? "forEach(" + field.type() + "::release)" : "release()";
                    return "if (this.%1$s != null) { this.%1$s.%2$s; }\n".formatted(field.name(), release);
                });
        return body.isEmpty() ? "" : "public void release() {\n%s}\n".formatted(body.indent(4));
    }

    private String builder() {
        String state = join(struct.fields(), "", field -> "private " + declaration(field));
        String setters = join(
                struct.fields(),
                "",
                field -> "public Builder %1$s(%2$s value) { this.%1$s = value; return this; }\n"
                        .formatted(field.name(), field.javaType()));
        String copy = join(struct.fields(), "", field -> ".%1$s(this.%1$s)".formatted(field.name()));
        return """
                public static final %1$s DEFAULT = builder().build();

                public static Builder builder() { return new Builder(); }

                public Builder toBuilder() { return builder()%2$s; }

                public static final class Builder {
                %3$s
                %4$s
                    public %1$s build() { %5$s }
                }
                """.formatted(struct.name(), copy, state.indent(4), setters.indent(4), construct());
    }

    private String construct() {
        return "return new %s(%s);".formatted(struct.name(), join(struct.fields(), ", ", Field::name));
    }

    private static String declaration(Field field) {
        return "%s %s = %s;\n".formatted(field.javaType(), field.name(), field.defaultValue());
    }

    private static String join(List<Field> fields, String separator, Function<Field, String> code) {
        return fields.stream().map(code).collect(Collectors.joining(separator));
    }
}
