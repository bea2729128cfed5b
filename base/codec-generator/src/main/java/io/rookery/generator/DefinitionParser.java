package io.rookery.generator;

import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Reads the notation that {@code docs/contribute/protocol.md} describes. */
final class DefinitionParser {
    private static final int INDENT = 2;
    private static final Pattern API = Pattern.compile(
            "api (?<name>\\w+) key (?<key>\\d+) versions (?<versions>%1$s)(?: flexible (?<flexible>%1$s))?"
                    .formatted(Versions.SYNTAX));
    private static final Pattern FIELD =
            Pattern.compile("(?<name>[a-z]\\w*) (?:\\[(?<element>\\w+)]|(?<type>\\w+))(?:\\?(?<nullable>%1$s|))?"
                            .formatted(Versions.SYNTAX)
                    + "(?: (?<versions>%s))?(?: tag (?<tag>\\d+))?(?: = (?<default>\\S+))?".formatted(Versions.SYNTAX));

    private record Line(int number, int depth, String text) {}

    private final String fileName;
    private final Deque<Line> lines = new ArrayDeque<>();

    private DefinitionParser(String fileName, List<String> source) {
        this.fileName = fileName;
        for (int i = 0; i < source.size(); i++) {
            String code = source.get(i).replaceFirst("#.*", "");
            if (!code.isBlank()) {
                int depth = (code.length() - code.stripLeading().length()) / INDENT;
                lines.add(new Line(i + 1, depth, code.strip().replaceAll("\\s+", " ")));
            }
        }
        lines.add(new Line(source.size(), 0, ""));
    }

    static ApiDefinition parse(String fileName, List<String> source) {
        return new DefinitionParser(fileName, source).api();
    }

    private ApiDefinition api() {
        Matcher api = match(lines.remove(), API, "api NAME key N versions A-B [flexible N+]");
        String name = api.group("name");
        var definition = new ApiDefinition(
                name,
                Integer.parseInt(api.group("key")),
                Versions.parse(api.group("versions")),
                optional(api, "flexible").map(Versions::parse).orElse(Versions.NONE),
                message("request", name + "Request"),
                message("response", name + "Response"));
        match(lines.remove(), Pattern.compile(""), "the end of the file");
        return definition;
    }

    private MessageDefinition message(String keyword, String name) {
        match(lines.remove(), Pattern.compile(keyword), keyword);
        Map<String, Struct> nested = new LinkedHashMap<>();
        return new MessageDefinition(struct(name, 1, nested), nested);
    }

    private Struct struct(String name, int depth, Map<String, Struct> nested) {
        List<Field> fields = new ArrayList<>();
        while (lines.element().depth() == depth) {
            Line line = lines.remove();
            Field field = field(line);
            boolean known = field.primitive().isPresent() || nested.containsKey(field.type());
            boolean hasFields = lines.element().depth() > depth;
            if (known == hasFields) {
                throw error(
                        line,
                        known
                                ? field.type() + " is already a type, so it takes no fields"
                                : field.type() + " is not a type: indent its fields below this line");
            }
            if (hasFields) {
                nested.put(field.type(), struct(field.type(), depth + 1, nested));
            }
            fields.add(field);
        }
        return new Struct(name, fields);
    }

    private Field field(Line line) {
        Matcher field = match(line, FIELD, "NAME TYPE[?[VERSIONS]] [VERSIONS] [tag N] [= DEFAULT]");
        Optional<String> element = optional(field, "element");
        return new Field(
                field.group("name"),
                element.orElseGet(() -> field.group("type")),
                element.isPresent(),
                optional(field, "nullable")
                        .map(text -> text.isEmpty() ? Versions.ALL : Versions.parse(text))
                        .orElse(Versions.NONE),
                optional(field, "versions").map(Versions::parse).orElse(Versions.ALL),
                optional(field, "tag").stream().mapToInt(Integer::parseInt).findFirst(),
                optional(field, "default"));
    }

    private Matcher match(Line line, Pattern pattern, String expected) {
        Matcher matcher = pattern.matcher(line.text());
        if (!matcher.matches()) {
            throw error(line, "expected " + expected + ", but found '" + line.text() + "'");
        }
        return matcher;
    }

    private static Optional<String> optional(Matcher matcher, String group) {
        return Optional.ofNullable(matcher.group(group));
    }

    private IllegalArgumentException error(Line line, String problem) {
        return new IllegalArgumentException(fileName + ":" + line.number() + ": " + problem);
    }
}
