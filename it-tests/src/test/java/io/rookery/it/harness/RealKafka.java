package io.rookery.it.harness;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.URL;
import java.net.URLClassLoader;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** Apache Kafka 3.9.2, from the jars that the it-kafka module gathers. */
public final class RealKafka {
    private static final Path LIBRARIES =
            Path.of("kafka/target/lib").toAbsolutePath().normalize();

    private RealKafka() {}

    static List<String> broker(Path settings) {
        return command("kafka.Kafka", settings.toString());
    }

    /** Kafka's classes, apart from this JVM's and with no logger. */
    static ClassLoader classLoader() {
        try (Stream<Path> jars = Files.list(LIBRARIES)) {
            List<URL> urls = new ArrayList<>();
            for (Path jar : jars.filter(file -> !file.toString().contains("slf4j-simple"))
                    .toList()) {
                urls.add(jar.toUri().toURL());
            }
            return new URLClassLoader(urls.toArray(URL[]::new), ClassLoader.getPlatformClassLoader());
        } catch (IOException missing) {
            throw new UncheckedIOException(missing);
        }
    }

    /** What kafka-dump-log.sh runs. */
    public static String[] dumpLog(List<Path> files, String option) {
        String names = files.stream().map(Path::toString).collect(Collectors.joining(","));
        return command("kafka.tools.DumpLogSegments", option, "--files", names).toArray(String[]::new);
    }

    private static List<String> command(String... mainAndArguments) {
        return Stream.concat(
                        Stream.of(
                                Path.of(System.getProperty("java.home"), "bin", "java")
                                        .toString(),
                                "-Xmx384m",
                                "-XX:+UseSerialGC",
                                "-XX:TieredStopAtLevel=1",
                                "-Dorg.slf4j.simpleLogger.showDateTime=true",
                                "-Dorg.slf4j.simpleLogger.dateTimeFormat=HH:mm:ss.SSS",
                                "-cp",
                                LIBRARIES + "/*"),
                        Stream.of(mainAndArguments))
                .toList();
    }
}
