package io.rookery.plugins.host;

import static java.util.Objects.requireNonNullElse;

import io.rookery.runtime.StartupException;
import io.rookery.settings.NamedPlugin;
import java.io.IOException;
import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Modifier;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Loads plug-ins' classes, and says why one cannot be used. Any thread may call it. */
public final class PluginClasses implements AutoCloseable {
    private static final Logger LOG = LoggerFactory.getLogger(PluginClasses.class);
    private static final Pattern KAFKA = Pattern.compile("(kafka|org\\.apache\\.kafka)\\..*");
    private static final Pattern YAMMER = Pattern.compile("com\\.yammer\\.metrics\\..*|.*\\.KafkaYammerMetrics");

    private final PluginClassLoader loader;
    private final String place;
    private final Map<NamedPlugin, Class<?>> loaded = new ConcurrentHashMap<>();

    PluginClasses(Optional<Path> folder, String classPath) {
        loader = new PluginClassLoader(PluginPath.entries(folder, classPath), PluginClasses.class.getClassLoader());
        place = "in " + folder.map(Path::toString).orElse("the folder that rookery.plugin.dir names")
                + " or on CLASSPATH";
    }

    /** Over the folder that this value of rookery.plugin.dir means, and CLASSPATH. */
    public static PluginClasses in(String directory) {
        return new PluginClasses(PluginPath.folder(directory), Objects.toString(System.getenv("CLASSPATH"), ""));
    }

    /** Runs none of the class's code. Throws a {@link StartupException} if it cannot be used. */
    public Class<?> load(NamedPlugin plugin) {
        return loaded.computeIfAbsent(plugin, this::loadAndLink);
    }

    /** What the constructor throws is thrown on. */
    public <T> T instantiate(NamedPlugin plugin, Class<T> type) throws Throwable {
        try {
            return type.cast(load(plugin).getConstructor().newInstance());
        } catch (InvocationTargetException thrown) {
            throw requireNonNullElse(thrown.getCause(), thrown);
        }
    }

    /** For a class that loads: what may still keep it from working. */
    public List<String> caveats(NamedPlugin plugin) {
        try {
            Stream<String> yammer = ClassReferences.reachableFrom(plugin.className(), loader).stream()
                    .filter(YAMMER.asMatchPredicate())
                    .limit(1)
                    .map(any -> "It reads Kafka's Yammer registry, in which Rookery has no metrics.");
            Stream<String> library = ClassReferences.of(plugin.className(), loader).stream()
                    .filter(this::isMissing)
                    .limit(1)
                    .map(name -> "It names %s, which no jar has. Unless it can do without, put that library %s."
                            .formatted(name, place));
            return Stream.concat(yammer, library).toList();
        } catch (IOException unreadable) {
            throw refusal(plugin, "its jar cannot be read: " + unreadable.getMessage() + ".");
        }
    }

    /** Libraries find their services and their own classes through the thread's class loader. Closing the result undoes it. */
    public Scope enter() {
        Thread thread = Thread.currentThread();
        ClassLoader before = thread.getContextClassLoader();
        thread.setContextClassLoader(loader);
        return () -> thread.setContextClassLoader(before);
    }

    /** While it is open, the thread runs plug-ins' code. */
    public interface Scope extends AutoCloseable {
        @Override
        void close();
    }

    /** The cause and the cure, if the failure is a class that is missing. */
    public Optional<String> explain(Throwable failure) {
        boolean isMissing = failure instanceof NoClassDefFoundError || failure instanceof ClassNotFoundException;
        String name = String.valueOf(failure.getMessage()).replace('/', '.');
        if (isMissing && !name.contains(" ")) {
            return Optional.of(lacks(name));
        }
        return failure instanceof IncompatibleClassChangeError
                ? Optional.of(
                        "it was built for another version of a library (%s). Rookery has the kafka-clients of Kafka 4, so use the plug-in's release for that."
                                .formatted(failure))
                : Optional.empty();
    }

    @Override
    public void close() {
        try {
            loader.close();
        } catch (IOException failure) {
            LOG.warn("Cannot close a plug-in's jar: {}", failure.getMessage());
        }
    }

    private Class<?> loadAndLink(NamedPlugin plugin) {
        if (isMissing(plugin.kind().interfaceName())) {
            throw refusal(
                    plugin,
                    "plug-ins need kafka-clients. Add it to the class path of the program that runs the broker.");
        }
        if (isMissing(plugin.className())) {
            throw refusal(
                    plugin,
                    KAFKA.matcher(plugin.className()).matches()
                            ? "it is a part of Kafka's broker, which Rookery does not have. Name a class that Rookery has built in, or a plug-in."
                            : "no jar has that class. Put its jar %s.".formatted(place));
        }
        try {
            Class<?> type = Class.forName(plugin.className(), false, loader);
            if (!Class.forName(plugin.kind().interfaceName(), false, loader).isAssignableFrom(type)) {
                throw refusal(plugin, "it does not implement " + plugin.kind().interfaceName() + ". Correct the name.");
            }
            // Kafka's own class path had these, so nobody thinks of them as the plug-in's libraries.
            ClassReferences.reachableFrom(plugin.className(), loader).stream()
                    .filter(name -> KAFKA.matcher(name).matches()
                            || YAMMER.matcher(name).matches()
                            || name.startsWith("scala."))
                    .filter(this::isMissing)
                    .findFirst()
                    .ifPresent(name -> {
                        throw refusal(plugin, lacks(name));
                    });
            if (Stream.of(type.getConstructors()).noneMatch(constructor -> constructor.getParameterCount() == 0)
                    || !Modifier.isPublic(type.getModifiers())
                    || Modifier.isAbstract(type.getModifiers())) {
                throw refusal(
                        plugin,
                        "it is not a public class with a public constructor without parameters. Name one that is.");
            }
            return type;
        } catch (ClassNotFoundException | IOException | LinkageError failure) {
            throw refusal(plugin, explain(failure).orElse(failure + ". Use a release of it that runs on this Java."));
        }
    }

    private String lacks(String className) {
        if (YAMMER.matcher(className).matches()) {
            return "it needs %s, for Kafka's Yammer registry, in which Rookery has no metrics. Scrape /metrics instead."
                    .formatted(className);
        }
        return KAFKA.matcher(className).matches()
                ? "it needs %s, one of Kafka's internals, which Rookery does not have. Use a release that needs only kafka-clients or, if it only borrows helper code, put that jar of Kafka's %s."
                        .formatted(className, place)
                : "it needs %s, which no jar has. Put the jar of that library %s.".formatted(className, place);
    }

    private boolean isMissing(String className) {
        return loader.getResource(PluginClassLoader.fileOf(className)) == null;
    }

    static StartupException refusal(NamedPlugin plugin, String reason) {
        return new StartupException(
                "Cannot use %s, which %s names: %s".formatted(plugin.className(), plugin.key(), reason));
    }
}
