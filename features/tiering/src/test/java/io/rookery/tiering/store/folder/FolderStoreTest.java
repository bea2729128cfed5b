package io.rookery.tiering.store.folder;

import static org.assertj.core.api.Assertions.assertThat;

import io.rookery.runtime.Environment;
import io.rookery.runtime.FileSystemDisk;
import io.rookery.runtime.MemoryDisk;
import io.rookery.runtime.Simulation;
import io.rookery.runtime.SystemClock;
import io.rookery.runtime.ThreadScheduler;
import io.rookery.tiering.store.ObjectContent;
import io.rookery.tiering.store.ObjectStore;
import io.rookery.tiering.store.ObjectStoreContract;
import io.rookery.tiering.store.ObjectStoreException;
import io.rookery.tiering.store.ObjectStoreException.Kind;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Random;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class FolderStoreTest extends ObjectStoreContract {
    private final Environment environment =
            new Environment(new SystemClock(), new ThreadScheduler("test", 1), new Random(1));

    @TempDir
    Path root;

    @Override
    protected ObjectStore store() {
        return new FolderStore(new FileSystemDisk(), root, environment);
    }

    @AfterEach
    void stop() {
        environment.scheduler().close();
    }

    @Test
    void aFolderThatIsNotMountedIsARefusalAndNotAnEmptyStore() throws IOException {
        Files.delete(root);

        assertThat(List.of(
                        store().get("a"),
                        store().list("a/", "", 1),
                        store().delete(List.of("a")),
                        store().put("a", ObjectContent.of(bytes(1)))))
                .allSatisfy(call -> assertThat(failureOf(call))
                        .hasMessageContaining(root + " does not exist")
                        .returns(Kind.REFUSED, ObjectStoreException::kind));
        assertThat(root).doesNotExist();
    }

    @Test
    void noKeyLeadsOutOfTheFolder() {
        assertThat(List.of("../x", root + "/x", "a/../../x", "a//b"))
                .allSatisfy(key -> assertThat(
                                failureOf(store().delete(List.of(key))).kind())
                        .isEqualTo(Kind.REFUSED));
    }

    @Test
    void aFolderSortsByItsSlash() {
        List<String> keys = List.of("a-b/1", "a.c", "a/1", "a0");
        keys.forEach(this::put);

        assertThat(keys("")).isEqualTo(keys);
        assertThat(resultOf(store().list("", "a.c", 9))).containsExactly("a/1", "a0");
    }

    @Test
    void emptyFoldersAndAbandonedUploadsGo() throws IOException {
        Path uploads = Files.createDirectory(root.resolve(FolderStore.UPLOADS));
        Path abandoned = Files.createFile(uploads.resolve("abandoned"));
        Path underWay = Files.createFile(uploads.resolve("under-way"));
        new FileSystemDisk()
                .setModifiedMillis(abandoned, environment.clock().wallMillis() - 2 * FolderStore.ABANDONED_MILLIS);

        put("a/b/c");
        resultOf(store().delete(List.of("a/b/c")));

        try (Stream<Path> left = Files.walk(root)) {
            assertThat(left).containsExactly(root, uploads, underWay);
        }
        assertThat(keys("")).isEmpty();
    }

    @Test
    void whatIsStoredSurvivesAPowerFailure() throws IOException {
        for (int seed = 0; seed < 20; seed++) {
            var simulation = new Simulation(seed);
            var disk = new MemoryDisk(simulation);
            Path share = Path.of("/share");
            disk.createDirectories(share);
            disk.syncDirectory(share.getParent());
            var store = new FolderStore(
                    disk, share, new Environment(simulation, simulation.newScheduler(), new Random(seed)));

            simulation.resultOf(store.put("a/b/c", ObjectContent.of(bytes(9000))));
            disk.crash(new Random(seed));

            assertThat(simulation.resultOf(store.get("a/b/c"))).isEqualTo(ByteBuffer.wrap(bytes(9000)));
        }
    }
}
