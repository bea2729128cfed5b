package io.rookery.it.harness;

import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;

/** Starts processes in a folder, and sees to it that none outlives its test. */
public final class Children implements AutoCloseable {
    public static final Path LAUNCHER =
            Path.of("../bin/rookery").toAbsolutePath().normalize();
    static final Path JAR =
            Path.of("../admin-cli/target/rookery.jar").toAbsolutePath().normalize();

    private final Path folder;
    private final List<Child> started = new ArrayList<>();
    private String javaOptions = "";

    public Children(Path folder) {
        this.folder = folder;
    }

    /** For each rookery command that starts from now on. */
    public void useJavaOptions(String options) {
        javaOptions = options;
    }

    public Child rookery(String... arguments) throws IOException {
        return start(
                arguments[0],
                Stream.concat(Stream.of(LAUNCHER.toString()), Stream.of(arguments))
                        .toArray(String[]::new));
    }

    /** Runs a class of the tests' own class path. */
    public Child java(String name, Class<?> main, String argument) throws IOException {
        return start(
                name,
                Path.of(System.getProperty("java.home"), "bin", "java").toString(),
                "-XX:+UseSerialGC",
                "-XX:TieredStopAtLevel=1",
                "-cp",
                System.getProperty("java.class.path"),
                main.getName(),
                argument);
    }

    /** The name is for the files that take its output. */
    public Child start(String name, String... command) throws IOException {
        Path out = folder.resolve("%s.%d.out".formatted(name, started.size()));
        Path err = folder.resolve("%s.%d.log".formatted(name, started.size()));
        var builder = new ProcessBuilder(command)
                .directory(folder.toFile())
                .redirectOutput(out.toFile())
                .redirectError(err.toFile());
        builder.environment().put("JAVA_HOME", System.getProperty("java.home"));
        // These JVMs live for seconds, and share few cores.
        builder.environment().put("ROOKERY_JAVA_OPTS", "-XX:TieredStopAtLevel=1 " + javaOptions);
        Process process = builder.start();
        var child = new Child(process, out, err);
        started.add(child);
        killIfThisJvmEnds(process);
        return child;
    }

    @Override
    public void close() {
        started.forEach(Child::kill);
    }

    /** A shutdown hook would miss kill -9. This shell's input ends with the JVM, in whatever way that ends. */
    private static void killIfThisJvmEnds(Process process) throws IOException {
        Process guard = new ProcessBuilder("sh", "-c", "trap '' HUP INT TERM; read -r line || kill -9 " + process.pid())
                .start();
        process.onExit().thenRun(() -> guard.toHandle().destroyForcibly());
    }
}
