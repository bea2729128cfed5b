package io.rookery.runtime;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.io.Closeable;
import java.io.EOFException;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.util.HashSet;
import java.util.List;
import java.util.Random;
import java.util.Set;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** The fake must behave as the real disk does. */
class DiskTest {
    @TempDir
    Path directory;

    private Disk disk(boolean real) throws IOException {
        Disk disk = real ? new FileSystemDisk() : new MemoryDisk(new Simulation(1));
        disk.createDirectories(directory);
        return disk;
    }

    @ParameterizedTest
    @ValueSource(booleans = {true, false})
    void anUncachedReadMayStartAndEndAnywhere(boolean real) throws IOException {
        Disk disk = disk(real);
        byte[] content = new byte[20_000];
        new Random(1).nextBytes(content);
        disk.replace(directory.resolve("a"), content);

        try (DiskFile file = disk.openUncached(directory.resolve("a"))) {
            for (int from : List.of(0, 1, 4095, 4096, 12_000, 19_999)) {
                for (int to : List.of(from + 1, content.length)) {
                    var read = ByteBuffer.allocate(to - from);
                    file.read(read, from);
                    assertThat(read.flip()).isEqualTo(ByteBuffer.wrap(content, from, to - from));
                }
            }
            assertThatThrownBy(() -> file.read(ByteBuffer.allocate(2), 19_999)).isInstanceOf(EOFException.class);
        }
    }

    @Test
    void aFileThatOpensForDirectReadsAndRefusesThemIsNotUsed() throws IOException {
        // A directory opens and has a size, but every read of it fails.
        Files.createFile(directory.resolve("a"));
        FileChannel channel = FileChannel.open(directory);

        assertThatThrownBy(() -> DirectFile.tried(new ChannelFile(channel))).isInstanceOf(IOException.class);
        assertThat(channel.isOpen()).isFalse();
    }

    @ParameterizedTest
    @ValueSource(booleans = {true, false})
    void anOpenFileOutlivesItsName(boolean real) throws IOException {
        Disk disk = disk(real);
        disk.replace(directory.resolve("a"), "hello".getBytes(UTF_8));
        try (DiskFile file = disk.open(directory.resolve("a"))) {
            disk.rename(directory.resolve("a"), directory.resolve("b"));
            assertThat(disk.list(directory)).containsExactly("b");
            disk.delete(directory.resolve("b"));

            var read = ByteBuffer.allocate(4);
            disk.prefetch(file, 1, 4);
            file.read(read, 1);
            assertThat(read.array()).asString(UTF_8).isEqualTo("ello");
            assertThatThrownBy(() -> file.read(read.clear(), 2)).isInstanceOf(EOFException.class);
        }
        assertThatThrownBy(() -> disk.open(directory.resolve("b"))).isInstanceOf(NoSuchFileException.class);
    }

    @ParameterizedTest
    @ValueSource(booleans = {true, false})
    void resizingCutsOrAddsZeros(boolean real) throws IOException {
        Disk disk = disk(real);
        try (DiskFile file = disk.create(directory.resolve("a"))) {
            file.write(ByteBuffer.wrap(new byte[] {1, 2, 3}), 0);
            file.resize(1);
            file.resize(4);
        }
        assertThat(disk.readAll(directory.resolve("a")).orElseThrow()).containsExactly(1, 0, 0, 0);
    }

    @ParameterizedTest
    @ValueSource(booleans = {true, false})
    void aLockHasOneHolder(boolean real) throws IOException {
        Disk disk = disk(real);
        Closeable lock = disk.tryLock(directory.resolve(".lock")).orElseThrow();
        assertThat(disk.tryLock(directory.resolve(".lock"))).isEmpty();
        lock.close();
        disk.tryLock(directory.resolve(".lock")).orElseThrow().close();
    }

    @Test
    void aRivalInThisProcessDoesNotFreeALockForOtherProcesses() throws Exception {
        Path file = directory.resolve(".lock");
        Path alias = Files.createSymbolicLink(directory.resolve("alias"), directory);
        Closeable lock = new FileSystemDisk().tryLock(file).orElseThrow();

        assertThat(new FileSystemDisk().tryLock(file)).isEmpty();
        assertThat(new FileSystemDisk().tryLock(alias.resolve(".lock"))).isEmpty();
        new FileSystemDisk().tryLock(directory.resolve("another")).orElseThrow().close();

        assertThat(OtherProcess.tryLock(file)).isEqualTo("refused");
        lock.close();
        assertThat(OtherProcess.tryLock(file)).isEqualTo("locked");
    }

    static final class OtherProcess {
        private OtherProcess() {}

        static String tryLock(Path file) throws IOException {
            String java =
                    Path.of(System.getProperty("java.home"), "bin", "java").toString();
            Process process = new ProcessBuilder(
                            java,
                            "-cp",
                            System.getProperty("java.class.path"),
                            OtherProcess.class.getName(),
                            file.toString())
                    .start();
            return new String(process.getInputStream().readAllBytes(), UTF_8);
        }

        public static void main(String[] arguments) throws IOException {
            System.out.print(new FileSystemDisk().tryLock(Path.of(arguments[0])).isPresent() ? "locked" : "refused");
        }
    }

    @Test
    void aPowerFailureKeepsWhatWasSyncedAndMayDropOrTearTheRest() throws IOException {
        Set<String> outcomes = new HashSet<>();
        var random = new Random(1);
        for (int round = 0; round < 500; round++) {
            var disk = new MemoryDisk(new Simulation(1));
            disk.replace(Path.of("/a"), "x".getBytes(UTF_8));
            disk.syncDirectory(Path.of("/"));
            disk.open(Path.of("/a")).write(ByteBuffer.wrap("yz".getBytes(UTF_8)), 1);
            disk.create(Path.of("/b")).sync();
            disk.crash(random);
            outcomes.add(new String(disk.readAll(Path.of("/a")).orElseThrow(), UTF_8));
            outcomes.add(disk.list(Path.of("/")).toString());
        }
        assertThat(outcomes).containsExactlyInAnyOrder("x", "xy", "xyz", "[a]", "[a, b]");
    }
}
