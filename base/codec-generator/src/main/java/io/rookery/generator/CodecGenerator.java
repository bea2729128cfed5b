package io.rookery.generator;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** Writes a request and a response class for each definition file, and the enum of all APIs. */
public final class CodecGenerator {
    private static final String PREAMBLE = """
            // Generated from src/main/definitions. Edit the definition, not this file.
            package io.rookery.protocol.message;

            import io.rookery.protocol.*;
            import java.util.*;
            import org.jspecify.annotations.Nullable;

            """;

    private CodecGenerator() {}

    /** The arguments are the folder of definitions and the source root to write into. */
    public static void main(String[] arguments) throws IOException {
        List<ApiDefinition> apis = new ArrayList<>();
        try (Stream<Path> files = Files.list(Path.of(arguments[0]))) {
            for (Path file : files.toList()) {
                apis.add(DefinitionParser.parse(file.getFileName().toString(), Files.readAllLines(file)));
            }
        }
        apis.sort(Comparator.comparingInt(ApiDefinition::key));
        Path folder = Files.createDirectories(Path.of(arguments[1], "io", "rookery", "protocol", "message"));
        for (ApiDefinition api : apis) {
            save(folder, api.request().root().name(), request(api));
            save(folder, api.response().root().name(), response(api.response()));
        }
        save(folder, "Api", apiEnum(apis));
    }

    private static String request(ApiDefinition api) {
        String response = api.response().root().name();
        return message(api.request(), "Request<" + response + ">", """
                public Api api() { return Api.%1$s; }

                public %2$s readResponse(MessageReader in) { return %2$s.read(in); }
                """.formatted(api.constantName(), response));
    }

    private static String response(MessageDefinition response) {
        boolean tellsThrottleTime =
                response.root().fields().stream().anyMatch(field -> field.name().equals("throttleTimeMs"));
        return message(response, "Response", tellsThrottleTime ? """
                public Response throttledFor(int millis) { return toBuilder().throttleTimeMs(millis).build(); }
                """ : "");
    }

    private static String message(MessageDefinition message, String supertype, String members) {
        String nested = message.nested().values().stream()
                .map(struct -> "\n" + new StructCode(message, struct).source("", ""))
                .collect(Collectors.joining());
        return new StructCode(message, message.root()).source(" implements " + supertype, members + nested);
    }

    private static String apiEnum(List<ApiDefinition> apis) {
        // The cases name their classes only when they run, so a broker loads the messages that it meets and no others.
        String constants = apis.stream()
                .map(api -> "%s(%d, %d, %d, %d)"
                        .formatted(
                                api.constantName(),
                                api.key(),
                                api.versions().first(),
                                api.versions().last(),
                                api.flexible().first()))
                .collect(Collectors.joining(",\n"));
        String keys = apis.stream()
                .map(api -> "case %d -> Optional.of(%s);\n".formatted(api.key(), api.constantName()))
                .collect(Collectors.joining());
        String readers = apis.stream()
                .map(api -> "case %s -> %s.read(in);\n"
                        .formatted(api.constantName(), api.request().root().name()))
                .collect(Collectors.joining());
        return """
                public enum Api {
                %s
                    private final short key;
                    private final short minVersion;
                    private final short maxVersion;
                    private final int firstFlexibleVersion;

                    Api(int key, int minVersion, int maxVersion, int firstFlexibleVersion) {
                        this.key = (short) key;
                        this.minVersion = (short) minVersion;
                        this.maxVersion = (short) maxVersion;
                        this.firstFlexibleVersion = firstFlexibleVersion;
                    }

                    public static Optional<Api> of(int key) {
                        return switch (key) {
                %s            default -> Optional.empty();
                        };
                    }

                    public short key() { return key; }

                    /** Rookery's own APIs have keys from 10000 on. They are served, but not advertised. */
                    public boolean isKafkas() { return key < 10_000; }

                    public short minVersion() { return minVersion; }

                    public short maxVersion() { return maxVersion; }

                    public boolean has(int version) { return version >= minVersion && version <= maxVersion; }

                    public boolean isFlexible(int version) { return version >= firstFlexibleVersion; }

                    public Request<?> readRequest(MessageReader in) {
                        return switch (this) {
                %s        };
                    }
                }
                """.formatted((constants + ";").indent(4), keys.indent(12), readers.indent(12));
    }

    // An untouched file keeps its time, so the compiler does not redo every module.
    private static void save(Path folder, String className, String body) throws IOException {
        Path file = folder.resolve(className + ".java");
        String source = PREAMBLE + body;
        if (!Files.exists(file) || !Files.readString(file).equals(source)) {
            Files.writeString(file, source);
        }
    }
}
