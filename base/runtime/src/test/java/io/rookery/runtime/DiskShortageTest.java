package io.rookery.runtime;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatExceptionOfType;

import java.io.IOException;
import java.io.SyncFailedException;
import java.nio.ByteBuffer;
import java.nio.file.FileSystemException;
import java.nio.file.Path;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledOnOs;
import org.junit.jupiter.api.condition.OS;

class DiskShortageTest {
    @Test
    @EnabledOnOs(OS.LINUX)
    void aRealFullDeviceIsRecognised() throws IOException {
        try (DiskFile full = new FileSystemDisk().open(Path.of("/dev/full"))) {
            assertThatExceptionOfType(IOException.class)
                    .isThrownBy(() -> full.write(ByteBuffer.allocate(1), 0))
                    .satisfies(
                            failure -> assertThat(DiskShortage.behind(failure)).contains(DiskShortage.SPACE));
            assertThatExceptionOfType(SyncFailedException.class).isThrownBy(full::sync);
        }
    }

    @Test
    void theWordsOfOtherCLibrariesAreRecognisedButNotInAFilesName() {
        assertThat(DiskShortage.behind(new IOException("Quota exceeded"))).contains(DiskShortage.QUOTA);
        assertThat(DiskShortage.behind(new FileSystemException("/data", null, "No file descriptors available")))
                .contains(DiskShortage.DESCRIPTORS);
        assertThat(DiskShortage.behind(new FileSystemException("/Quota exceeded", null, "I/O error")))
                .isEmpty();
    }

    /** The C library speaks German only where its translations are installed. */
    @Test
    @EnabledOnOs(OS.LINUX)
    void aFullDeviceIsRecognisedInAnotherLanguage() throws IOException, InterruptedException {
        String java = Path.of(System.getProperty("java.home"), "bin", "java").toString();
        var command = new ProcessBuilder(java, "-cp", System.getProperty("java.class.path"), Filler.class.getName());
        command.environment().putAll(Map.of("LC_ALL", "C.UTF-8", "LANGUAGE", "de"));

        Process process = command.start();

        assertThat(process.getInputStream()).asString(UTF_8).startsWith("Optional[SPACE]");
        assertThat(process.waitFor()).isZero();
    }

    static final class Filler {
        private Filler() {}

        public static void main(String[] arguments) {
            try (DiskFile full = new FileSystemDisk().open(Path.of("/dev/full"))) {
                full.write(ByteBuffer.allocate(1), 0);
            } catch (IOException failure) {
                System.out.println(DiskShortage.behind(failure) + " for " + failure);
            }
        }
    }

    @Test
    void aFailedSyncOrADevicesErrorIsNone() {
        assertThat(DiskShortage.behind(new SyncFailedException(DiskShortage.SPACE.reason())))
                .isEmpty();
        assertThat(DiskShortage.behind(new IOException("Input/output error"))).isEmpty();
    }
}
