package io.rookery.it;

import static org.assertj.core.api.Assertions.assertThat;

import io.rookery.it.harness.Child;
import io.rookery.it.harness.Children;
import io.rookery.it.harness.Patience;
import io.rookery.it.harness.Programs;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.List;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** The launcher in a checkout that has not been built, with scripts standing in for Maven and Java. */
class LauncherIT {
    private Path checkout;
    private Children children;

    @BeforeEach
    void copyTheLauncher(@TempDir Path folder) throws IOException {
        children = new Children(folder);
        checkout = Files.createDirectory(folder.resolve("a checkout")).toRealPath();
        script("bin/rookery", Files.readString(Children.LAUNCHER));
        script("jdk/bin/java", "#!/bin/sh\nprintf '%s\\n' \"$@\"\n");
        script("jdk/bin/mvn", """
                #!/bin/sh
                echo build >> builds
                until [ -f finish ]; do sleep 0.05; done
                mkdir -p admin-cli/target && touch admin-cli/target/rookery.jar
                """);
    }

    @AfterEach
    void killAll() {
        children.close();
    }

    @Test
    void threeAtOnceShareOneBuild() throws IOException {
        List<Child> launches = List.of(launch(), launch(), launch());
        Patience.waitFor("each to say why it waits")
                .until(() ->
                        launches.stream().noneMatch(launch -> launch.errors().isEmpty()));
        Files.createFile(checkout.resolve("finish"));

        for (Child launch : launches) {
            assertThat(launch.result().lines())
                    .endsWith("-Da=*", "-Db", "-jar", checkout + "/admin-cli/target/rookery.jar", "broker", "my file");
        }
        assertThat(checkout.resolve("builds")).hasContent("build");
    }

    @Test
    void aBuildThatWasKilledDoesNotBlockTheNext() throws IOException {
        Child first = launch();
        Patience.waitFor("the build").until(() -> Files.exists(checkout.resolve("builds")));
        first.kill();
        Files.createFile(checkout.resolve("finish"));

        assertThat(launch().result()).contains("rookery.jar");
    }

    @Test
    void withoutMavenTheWrapperBuilds() throws IOException {
        Files.move(checkout.resolve("jdk/bin/mvn"), checkout.resolve("mvnw"));
        Files.createFile(checkout.resolve("finish"));
        // The machine's Maven may lie beside these, so they alone are put on the PATH.
        for (String tool : List.of("bash", "dirname", "getconf", "ln", "mkdir", "readlink", "rm", "touch")) {
            Files.createSymbolicLink(checkout.resolve("jdk/bin").resolve(tool), Path.of(Programs.require(tool)));
        }

        Child launch = children.start(
                "launcher",
                "env",
                "JAVA_HOME=" + checkout.resolve("jdk"),
                "PATH=" + checkout.resolve("jdk/bin"),
                checkout.resolve("bin/rookery").toString(),
                "broker");

        assertThat(launch.result()).contains("rookery.jar");
        assertThat(launch.errors()).contains("'./mvnw package");
        assertThat(checkout.resolve("builds")).hasContent("build");
    }

    @Test
    void aFailedBuildNamesItsLog() throws IOException {
        script("jdk/bin/mvn", "#!/bin/sh\necho broken; exit 1\n");

        Child launch = launch();

        assertThat(launch.exitCode()).isEqualTo(1);
        assertThat(launch.errors()).contains("The build failed", checkout + "/target/build.log");
        assertThat(checkout.resolve("target/build.log")).hasContent("broken");
    }

    @ParameterizedTest
    @CsvSource({
        "15, -XX:+UseSerialGC, -Xmx512m, -XX:MaxDirectMemorySize=1g",
        "32, -XX:+UseG1GC, -XX:ErgoHeapSizeLimit=4096m, -XX:MaxDirectMemorySize=1536m"
    })
    void theCollectorAndTheMemoryFollowTheCores(int cores, String collector, String heap, String buffers)
            throws IOException {
        script("jdk/bin/nproc", "#!/bin/sh\necho " + cores + "\n");
        Files.createFile(checkout.resolve("finish"));

        assertThat(launch().result().lines())
                .contains(heap, buffers)
                .filteredOn(option -> option.endsWith("GC"))
                .containsExactly(collector);
    }

    @ParameterizedTest
    @CsvSource({"536870912, 268435456", "max, 1g", "9223372036854771712, 1g"})
    void inTheImageTheBuffersFollowTheMemoryLimit(String limit, String buffers) throws IOException {
        script("jdk/bin/nproc", "#!/bin/sh\necho 2\n");
        script("jdk/bin/cat", "#!/bin/sh\necho " + limit + "\nexit 1\n");
        script("jdk/bin/java", "#!/bin/sh\nprintf '%s\\n' \"$@\"\n");
        script("admin-cli/target/rookery.jar", "");

        Child launch = children.start(
                "launcher",
                "env",
                "JAVA_HOME=" + checkout.resolve("jdk"),
                "PATH=" + checkout.resolve("jdk/bin") + ":" + System.getenv("PATH"),
                "ROOKERY_CONTAINER=true",
                checkout.resolve("bin/rookery").toString(),
                "broker");

        assertThat(launch.result().lines())
                .filteredOn(option -> option.startsWith("-XX:MaxDirectMemorySize="))
                .last()
                .isEqualTo("-XX:MaxDirectMemorySize=" + buffers);
    }

    @Test
    void inTheImageNewFilesAreClosedToOthers() throws IOException {
        script("jdk/bin/java", "#!/bin/sh\numask\n");
        script("admin-cli/target/rookery.jar", "");

        Child launch = children.start(
                "launcher",
                "env",
                "JAVA_HOME=" + checkout.resolve("jdk"),
                "ROOKERY_CONTAINER=true",
                checkout.resolve("bin/rookery").toString(),
                "broker");

        assertThat(launch.result().strip()).endsWith("7");
    }

    private Child launch() throws IOException {
        return children.start(
                "launcher",
                "env",
                "JAVA_HOME=" + checkout.resolve("jdk"),
                "PATH=" + checkout.resolve("jdk/bin") + ":" + System.getenv("PATH"),
                "ROOKERY_JAVA_OPTS=-Da=* -Db",
                checkout.resolve("bin/rookery").toString(),
                "broker",
                "my file");
    }

    private void script(String name, String text) throws IOException {
        Path file = checkout.resolve(name);
        Files.createDirectories(file.getParent());
        Files.setPosixFilePermissions(Files.writeString(file, text), PosixFilePermissions.fromString("rwx------"));
    }
}
