package io.rookery.plugins.host;

import io.rookery.runtime.StartupException;
import java.io.File;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.URL;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.stream.Stream;

/** Finds the jars that hold plug-ins. */
final class PluginPath {
    /** The start script sets it to the installation. */
    private static final String HOME = "rookery.home";

    private PluginPath() {}

    /** An empty setting means the installation's folder, which a broker inside another program does not have. */
    static Optional<Path> folder(String setting) {
        return setting.isEmpty()
                ? Optional.ofNullable(System.getProperty(HOME)).map(home -> Path.of(home, "plugins"))
                : Optional.of(Path.of(setting).toAbsolutePath());
    }

    /** The folder's jars, and then the entries of a class path, in which a last * stands for a folder's jars. */
    static List<URL> entries(Optional<Path> folder, String classPath) {
        try {
            List<Path> entries = new ArrayList<>();
            if (folder.isPresent()) {
                entries.addAll(jarsIn(folder.get(), Integer.MAX_VALUE));
            }
            for (String entry : classPath.split(File.pathSeparator, -1)) {
                if (entry.endsWith("*")) {
                    entries.addAll(jarsIn(Path.of(entry.substring(0, entry.length() - 1)), 1));
                } else if (!entry.isBlank()) {
                    entries.add(Path.of(entry));
                }
            }
            List<URL> urls = new ArrayList<>();
            for (Path entry : entries) {
                urls.add(entry.toUri().toURL());
            }
            return urls;
        } catch (IOException | UncheckedIOException unreadable) {
            throw new StartupException(
                    "Cannot list the plug-ins' jars: %s. Let the broker's user read them."
                            .formatted(unreadable.getMessage()),
                    unreadable);
        }
    }

    private static List<Path> jarsIn(Path folder, int depth) throws IOException {
        if (!Files.isDirectory(folder)) {
            return List.of();
        }
        try (Stream<Path> files = Files.walk(folder, depth, java.nio.file.FileVisitOption.FOLLOW_LINKS)) {
            return files.filter(file -> file.toString().toLowerCase(Locale.ROOT).endsWith(".jar"))
                    .sorted()
                    .toList();
        }
    }
}
