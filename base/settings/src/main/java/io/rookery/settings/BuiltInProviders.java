package io.rookery.settings;

import io.rookery.runtime.StartupException;
import java.io.IOException;
import java.io.StringReader;
import java.nio.charset.CharacterCodingException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Properties;
import java.util.regex.Pattern;

/** Kafka's own config providers. Rookery knows them by their class names, and does their work itself. */
final class BuiltInProviders {
    private static final String PACKAGE = "org.apache.kafka.common.config.provider.";
    private static final String ALLOWED_PATHS = "allowed.paths";
    private static final String ALLOWED_NAMES = "allowlist.pattern";
    private static final int MAX_FILE_BYTES = 1 << 20;

    private BuiltInProviders() {}

    /** Empty for any other class. Throws a {@link StartupException} for a wrong parameter. */
    static Optional<ConfigSource> open(String className, Map<String, String> parameters) {
        return Optional.ofNullable(
                switch (className) {
                    case PACKAGE + "FileConfigProvider" -> file(allowedPaths(parameters));
                    case PACKAGE + "DirectoryConfigProvider" -> directory(allowedPaths(parameters));
                    case PACKAGE + "EnvVarConfigProvider" -> environment(allowedNames(parameters));
                    default -> null;
                });
    }

    private static ConfigSource file(List<Path> allowed) {
        return (path, key) -> {
            var properties = new Properties();
            try {
                properties.load(
                        new StringReader(read(within(allowed, path)).replaceFirst(SettingsFile.BYTE_ORDER_MARK, "")));
            } catch (IllegalArgumentException brokenEscape) {
                throw new IOException("a backslash in the file begins a broken escape");
            }
            return Optional.ofNullable(properties.getProperty(key));
        };
    }

    private static ConfigSource directory(List<Path> allowed) {
        return (path, key) -> {
            Path folder = within(allowed, path);
            Path file = pathOf(folder + "/" + key);
            return folder.equals(file.getParent()) ? Optional.of(read(file)) : Optional.empty();
        };
    }

    private static ConfigSource environment(Pattern allowed) {
        return (path, key) -> {
            if (!path.isEmpty()) {
                throw new IOException("a variable has no path");
            }
            if (!allowed.matcher(key).matches()) {
                throw new IOException("the provider's " + ALLOWED_NAMES + " does not allow it");
            }
            return Optional.ofNullable(System.getenv(key));
        };
    }

    private static List<Path> allowedPaths(Map<String, String> parameters) {
        List<String> paths = ValueTypes.text()
                .list()
                .read(parameters.getOrDefault(ALLOWED_PATHS, ""))
                .orElseThrow();
        if (paths.stream()
                .anyMatch(path -> path.indexOf('\0') >= 0 || !Path.of(path).isAbsolute())) {
            throw new StartupException("Each of the provider's " + ALLOWED_PATHS + " must be an absolute path.");
        }
        return paths.stream().map(path -> Path.of(path).normalize()).toList();
    }

    private static Pattern allowedNames(Map<String, String> parameters) {
        try {
            return Pattern.compile(parameters.getOrDefault(ALLOWED_NAMES, ".*"));
        } catch (IllegalArgumentException malformed) {
            throw new StartupException("The provider's " + ALLOWED_NAMES + " must be a regular expression.", malformed);
        }
    }

    // Links are followed, as in Kafka: the secrets that Kubernetes mounts are links.
    private static Path within(List<Path> allowed, String text) throws IOException {
        Path path = pathOf(text);
        if (!allowed.isEmpty() && allowed.stream().noneMatch(path::startsWith)) {
            throw new IOException("the path is outside the provider's " + ALLOWED_PATHS);
        }
        return path;
    }

    private static Path pathOf(String text) throws IOException {
        if (text.isEmpty() || text.indexOf('\0') >= 0) {
            throw new IOException("it names no path");
        }
        return Path.of(text).toAbsolutePath().normalize();
    }

    private static String read(Path file) throws IOException {
        // A pipe or a device might never end.
        if (!Files.isRegularFile(file) || !Files.isReadable(file)) {
            throw new IOException("there is no such file that this user may read");
        }
        if (Files.size(file) > MAX_FILE_BYTES) {
            throw new IOException("the file is larger than 1 MiB");
        }
        try {
            return Files.readString(file);
        } catch (CharacterCodingException notText) {
            throw new IOException("the file is not UTF-8", notText);
        }
    }
}
