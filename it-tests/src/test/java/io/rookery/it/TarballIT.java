package io.rookery.it;

import static io.rookery.it.harness.Patience.waitFor;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.rookery.it.harness.Child;
import io.rookery.it.harness.Children;
import io.rookery.it.harness.Ports;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.jar.JarFile;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** The tarball, unpacked outside the checkout in a path with spaces, and run through a symbolic link. */
class TarballIT {
    private static final String NAME = "rookery-" + System.getProperty("rookery.version");
    private static final int ENDED_BY_SIGTERM = 143;

    @TempDir
    Path folder;

    private Children children;
    private Path home;
    private Path link;

    @BeforeEach
    void unpack() throws IOException {
        children = new Children(folder);
        Path tarball = Path.of("../distribution/target", NAME + ".tar.gz").toAbsolutePath();
        Path programs = Files.createDirectory(folder.resolve("my programs"));
        children.start("tar", "tar", "-xzf", tarball.toString(), "-C", programs.toString())
                .result();
        home = programs.resolve(NAME);
        link = Files.createSymbolicLink(folder.resolve("rookery"), folder.relativize(home.resolve("bin/rookery")));
    }

    @AfterEach
    void killAll() {
        children.close();
    }

    @Test
    void oneFolderHoldsEveryLibraryAndItsLicence() throws IOException {
        assertThat(home.getParent().toFile().list()).containsExactly(NAME);
        assertThat(List.of("LICENSE", "systemd/rookery.service", "docs/start/deploying.md"))
                .allSatisfy(name -> assertThat(home.resolve(name)).isNotEmptyFile());

        List<String> libraries = List.of(home.resolve("lib").toFile().list());
        try (var jar = new JarFile(home.resolve("rookery.jar").toFile())) {
            assertThat(jar.getManifest()
                            .getMainAttributes()
                            .getValue("Class-Path")
                            .split(" "))
                    .containsExactlyInAnyOrderElementsOf(
                            libraries.stream().map(name -> "lib/" + name).toList());
        }
        List<String> credited = Pattern.compile("`([\\w-]+)`")
                .matcher(Files.readString(home.resolve("licenses/README.md")))
                .results()
                .map(match -> match.group(1) + "-")
                .toList();
        assertThat(libraries)
                .as("the libraries that distribution/src/licenses/README.md does not name")
                .filteredOn(library -> credited.stream().noneMatch(library::startsWith))
                .isEmpty();
    }

    @Test
    void runsAWholeClusterAndLeavesItsOwnFolderAlone() throws IOException {
        String[] shipped = home.toFile().list();
        int port = Ports.free(3);
        Child cluster = rookery("cluster", "--port=" + port);
        cluster.awaitOutput("Rookery is ready");

        assertCarriesARecord(port);
        assertThat(cluster.stop()).isEqualTo(ENDED_BY_SIGTERM);
        assertThat(home.toFile().list()).containsExactlyInAnyOrder(shipped);
    }

    @Test
    void itsSettingsRunAZooKeeperAndABrokerWithoutAWarning() throws IOException {
        int port = Ports.free(2);
        Child zooKeeper = zooKeeper(home.resolve("config/zookeeper.properties"), port);
        Child broker = rookery(
                "broker",
                home.resolve("config/server.properties").toString(),
                "--override=log.dirs=broker data",
                "--override=listeners=PLAINTEXT://" + Ports.HOST + ":" + (port + 1),
                "--override=zookeeper.connect=" + Ports.HOST + ":" + port,
                "--override=group.initial.rebalance.delay.ms=0");

        assertCarriesARecord(port + 1);
        for (Child server : List.of(broker, zooKeeper)) {
            assertThat(server.stop()).isEqualTo(ENDED_BY_SIGTERM);
            assertThat(server.errors().lines()).isNotEmpty().allMatch(line -> line.matches("\\S+ INFO .*"));
        }
    }

    @Test
    void zooKeeperReadsAFileFromWindowsAndSaysThatItsPortIsTaken() throws IOException {
        int port = Ports.free(1);
        Path file = Files.writeString(folder.resolve("zoo.cfg"), "\uFEFFclientPortAddress = " + Ports.HOST + " \r\n");

        try (var taken = Ports.occupy(port)) {
            assertThat(zooKeeper(file, taken.getLocalPort()).complaint()).contains(Ports.HOST + ":" + port, "in use");
        }
    }

    private Child zooKeeper(Path file, int port) throws IOException {
        Child server = rookery(
                "zookeeper", file.toString(), "--override=dataDir=zookeeper data", "--override=clientPort=" + port);
        waitFor("ZooKeeper").until(() -> !server.isAlive() || server.errors().contains("is listening"));
        return server;
    }

    private void assertCarriesARecord(int port) throws IOException {
        String server = "--bootstrap-server=" + Ports.HOST + ":" + port;
        waitFor("the broker").until(() -> rookery("topic", "list", server).exitCode() == 0);
        rookery("produce", "greetings", server).feed("hello\n".getBytes(UTF_8)).result();
        assertThat(rookery("consume", "greetings", "--group=readers", "--from-beginning", "--max-messages=1", server)
                        .result())
                .isEqualTo("hello\n");
    }

    private Child rookery(String... arguments) throws IOException {
        return children.start(
                arguments[0],
                Stream.concat(Stream.of(link.toString()), Stream.of(arguments)).toArray(String[]::new));
    }
}
