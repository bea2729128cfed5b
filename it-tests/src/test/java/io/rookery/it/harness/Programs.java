package io.rookery.it.harness;

import static org.junit.jupiter.api.Assumptions.abort;

import java.io.File;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Optional;
import java.util.stream.Stream;

/** Programs that some tests need, and that the build does not bring. */
public final class Programs {
    private Programs() {}

    /** The first of these that is on the PATH. Without one, the test is skipped. */
    public static String require(String... names) {
        return find(names).orElseGet(() -> abort("Install " + names[0] + " to run this test."));
    }

    public static Optional<String> find(String... names) {
        return Stream.of(names)
                .flatMap(name -> Stream.of(System.getenv("PATH").split(File.pathSeparator))
                        .map(folder -> Path.of(folder, name)))
                .filter(Files::isExecutable)
                .findFirst()
                .map(Path::toString);
    }
}
