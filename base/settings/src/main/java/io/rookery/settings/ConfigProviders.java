package io.rookery.settings;

import io.rookery.runtime.Quoting;
import io.rookery.runtime.StartupException;
import java.io.IOException;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.ServiceLoader;
import java.util.TreeMap;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.BiConsumer;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Fills in each ${provider:path:key}, with the providers that a broker's file declares. Stored settings declare none. */
final class ConfigProviders {
    static final String KEY = "config.providers";
    static final ConfigProviders NONE = new ConfigProviders(Map.of());

    static final Pattern REFERENCE =
            Pattern.compile("\\$\\{(?<provider>[^}:]*+):(?:(?<path>[^}:]*+):)?(?<key>[^}]*+)}");
    private static final int MAX_REMEMBERED = 256;

    private final Map<String, String> file;
    private final List<String> names;
    // Settings are resolved several times for one change, and each time must give the same.
    private final Map<List<String>, String> filledStored = new ConcurrentHashMap<>();

    ConfigProviders(Map<String, String> file) {
        this.file = Map.copyOf(file);
        names = ValueTypes.text().list().read(file.getOrDefault(KEY, "")).orElseThrow();
    }

    /** Whether the key is one of those that declare providers. */
    static boolean owns(String name) {
        return name.equals(KEY) || name.matches("config\\.providers\\.[^.]+\\.(class|param\\..+)");
    }

    boolean areAskedBy(String text) {
        return !names.isEmpty() && REFERENCE.matcher(text).results().anyMatch(found -> names.contains(found.group(1)));
    }

    /** The file's texts that ask a provider, filled in. Those that cannot be are left out, and told of with the reason. */
    Map<String, String> fillFile(BiConsumer<String, String> refusals) {
        Map<String, String> filled = new TreeMap<>();
        try (var sources = new OpenSources()) {
            file.forEach((name, text) -> {
                if (!owns(name) && areAskedBy(text)) {
                    try {
                        filled.put(name, sources.fill(text));
                    } catch (StartupException failure) {
                        refusals.accept(name, "Cannot fill in " + Quoting.quote(name) + ". " + failure.getMessage());
                    }
                }
            });
        }
        return filled;
    }

    /**
     * The text stays as it is unless the result is a sound value, so that no objection ever quotes what was read.
     *
     * @param stored the text as ZooKeeper has it. That of a secret differs each time it is set, which reads it afresh
     */
    String fillStored(String name, String stored, String text) {
        if (!areAskedBy(text)) {
            return text;
        }
        List<String> version = List.of(name, stored);
        String known = filledStored.get(version);
        if (known == null) {
            known = soundValue(name, text).orElse(text);
            if (filledStored.size() >= MAX_REMEMBERED) {
                filledStored.clear();
            }
            filledStored.put(version, known);
        }
        return known;
    }

    private Optional<String> soundValue(String name, String text) {
        try (var sources = new OpenSources()) {
            return SettingCatalog.brokerKey(name)
                    .flatMap(key -> Optional.of(sources.fill(text))
                            .filter(filled -> key.objection(filled).isEmpty()));
        } catch (StartupException unanswered) {
            return Optional.empty();
        }
    }

    /** As in Kafka, a provider lives only while it is being asked. */
    private final class OpenSources implements AutoCloseable {
        private final Map<String, ConfigSource> opened = new HashMap<>();

        String fill(String text) {
            return ValueType.unpadded(REFERENCE
                    .matcher(text)
                    .replaceAll(found -> Matcher.quoteReplacement(
                            names.contains(found.group(1))
                                    ? find(
                                            found.group(),
                                            found.group(1),
                                            Objects.toString(found.group(2), ""),
                                            found.group(3))
                                    : found.group())));
        }

        private String find(String reference, String provider, String path, String key) {
            String cure = "Correct the placeholder, or supply the value.";
            try {
                return opened.computeIfAbsent(provider, this::open)
                        .find(path, key)
                        .orElseThrow(() -> new IOException("the provider has no such value"));
            } catch (IOException failure) {
                throw new StartupException(
                        "%s gives nothing: %s. %s".formatted(Quoting.quote(reference), failure.getMessage(), cure),
                        failure);
            }
        }

        private ConfigSource open(String provider) {
            String classKey = KEY + "." + provider + ".class";
            String className = file.get(classKey);
            if (className == null) {
                throw new StartupException("Its provider has no class. Set " + Quoting.quote(classKey) + ".");
            }
            String prefix = KEY + "." + provider + ".param.";
            Map<String, String> parameters = new TreeMap<>();
            file.forEach((name, text) -> {
                if (name.startsWith(prefix)) {
                    parameters.put(name.substring(prefix.length()), text);
                }
            });
            return BuiltInProviders.open(className, parameters)
                    .orElseGet(() -> ServiceLoader.load(ConfigSource.Opener.class, ConfigSource.class.getClassLoader())
                            .findFirst()
                            .orElseThrow(() -> new StartupException(
                                    "This program cannot load the provider " + Quoting.quote(className) + "."))
                            .open(classKey, parameters, file));
        }

        @Override
        public void close() {
            opened.values().forEach(ConfigSource::close);
        }
    }
}
