package io.rookery.runtime;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatExceptionOfType;

import java.io.IOException;
import java.io.SyncFailedException;
import java.nio.ByteBuffer;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledOnOs;
import org.junit.jupiter.api.condition.OS;

class ShortageTest {
    @Test
    @EnabledOnOs(OS.LINUX)
    void aRealFullDeviceIsRecognised() throws IOException {
        try (DiskFile full = new FileSystemDisk().open(Path.of("/dev/full"))) {
            assertThatExceptionOfType(IOException.class)
                    .isThrownBy(() -> full.write(ByteBuffer.allocate(1), 0))
                    .satisfies(failure -> assertThat(Shortage.behind(failure)).contains(Shortage.SPACE));
            assertThatExceptionOfType(SyncFailedException.class).isThrownBy(full::sync);
        }
    }

    @Test
    void aFailedSyncOrADevicesErrorIsNone() {
        assertThat(Shortage.behind(new SyncFailedException(Shortage.SPACE.reason())))
                .isEmpty();
        assertThat(Shortage.behind(new IOException("Input/output error"))).isEmpty();
    }
}
