package io.rookery.it;

import static org.assertj.core.api.Assertions.assertThat;

import io.rookery.it.harness.Children;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.stream.Collectors;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** An installation as docs/start/deploying.md makes it is closed to the machine's other users. */
class SystemdIT {
    private static final Path FILES = Path.of("../distribution/src").toAbsolutePath();

    @ParameterizedTest
    @ValueSource(strings = {"rookery.service", "rookery-zookeeper.service"})
    void aUnitClosesItsData(String unit) throws IOException {
        assertThat(Files.readAllLines(FILES.resolve("systemd").resolve(unit)))
                .containsSubsequence("[Service]", "StateDirectoryMode=0700", "UMask=0077", "[Install]");
    }

    @Test
    void theManualsStepsCloseTheSettings(@TempDir Path folder) throws IOException {
        Path settings = folder.resolve("etc");
        String steps = Files.readAllLines(Path.of("../docs/start/deploying.md")).stream()
                .filter(line -> line.startsWith("sudo ") && line.endsWith(" /etc/rookery"))
                .map(line -> line.replace("sudo ", "")
                        .replace("-g rookery", "-g $(id -g)")
                        .replace("/opt/rookery", "'" + FILES + "'")
                        .replace("/etc/rookery", "'" + settings + "'"))
                .collect(Collectors.joining(" && "));

        try (var children = new Children(folder)) {
            children.start("install", "bash", "-c", steps).result();
        }

        assertThat(mode(settings)).isEqualTo("rwxr-x---");
        assertThat(mode(settings.resolve("server.properties"))).isEqualTo("rw-r-----");
        assertThat(mode(settings.resolve("zookeeper.properties"))).isEqualTo("rw-r-----");
    }

    private static String mode(Path file) throws IOException {
        return PosixFilePermissions.toString(Files.getPosixFilePermissions(file));
    }
}
