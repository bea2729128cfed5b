package io.rookery.benchmarks.report;

import io.rookery.benchmarks.cluster.Kind;
import java.io.IOException;
import java.io.StringReader;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.EnumMap;
import java.util.Map;
import java.util.Properties;
import java.util.stream.Collectors;

/** The figures of this run and of earlier ones, in a file for each section and kind. */
public final class Results {
    private final Path folder;

    public Results(Path folder) throws IOException {
        this.folder = Files.createDirectories(folder);
    }

    /** Replaces all that an earlier run of the section stored for this kind. */
    public void store(String section, Kind kind, Map<String, Double> figures) throws IOException {
        var properties = new Properties();
        figures.forEach((name, value) -> properties.setProperty(name, value.toString()));
        try (var out = Files.newOutputStream(folder.resolve(section + suffix(kind)))) {
            properties.store(out, null);
        }
    }

    Figures load() throws IOException {
        Map<Kind, Map<String, Double>> all = new EnumMap<>(Kind.class);
        for (Kind kind : Kind.values()) {
            var properties = new Properties();
            try (var files = Files.newDirectoryStream(folder, "*" + suffix(kind))) {
                for (Path file : files) {
                    properties.load(new StringReader(Files.readString(file)));
                }
            }
            all.put(
                    kind,
                    properties.stringPropertyNames().stream()
                            .collect(Collectors.toMap(
                                    name -> name, name -> Double.valueOf(properties.getProperty(name)))));
        }
        return new Figures(all);
    }

    private static String suffix(Kind kind) {
        return "." + kind + ".properties";
    }
}
