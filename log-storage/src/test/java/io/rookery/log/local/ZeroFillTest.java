package io.rookery.log.local;

import static io.rookery.log.TestStorage.KEEP_ALL;
import static io.rookery.log.TestStorage.file;
import static org.assertj.core.api.Assertions.assertThat;

import io.rookery.log.LogConfig;
import io.rookery.log.TestStorage;
import io.rookery.log.segment.SegmentConfig;
import java.io.IOException;
import java.util.Collections;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class ZeroFillTest {
    private static final LogConfig SYNCED = KEEP_ALL.with(LogConfig.Flush.NEVER.withMessages(1));
    private static final int WRITES = ZeroFill.FLUSHES_BEFORE_FILL + 1;

    private TestStorage storage = TestStorage.started(SYNCED);

    @Test
    void smallSyncedWritesStopChangingTheFilesSize() throws IOException {
        write(WRITES, "v");
        assertThat(zeros()).isEqualTo(ZeroFill.FILL_BYTES);
        int fileBytes = fileBytes();

        write(50, "v");

        assertThat(fileBytes()).isEqualTo(fileBytes);
        assertThat(storage.values()).isEqualTo(Collections.nCopies(WRITES + 50, "v"));
    }

    @Test
    void neitherLargeWritesNorLogsWithoutTheSettingGetZeros() throws IOException {
        write(WRITES, "v".repeat(20_000));
        assertThat(zeros()).isZero();

        storage = TestStorage.started(KEEP_ALL);
        write(WRITES, "v");
        assertThat(zeros()).isZero();
    }

    @ParameterizedTest
    @ValueSource(strings = {"idle", "stop", "kill", "power"})
    void theZerosGoAndTheRecordsStay(String end) throws IOException {
        write(WRITES, "v");
        int batchBytes = fileBytes() - zeros();

        switch (end) {
            case "idle" -> storage.simulation.runFor(70_000);
            case "stop" -> storage.stop();
            case "kill" -> storage.killAndStart();
            default -> {
                storage.losePower();
                storage.start();
            }
        }

        assertThat(fileBytes()).isEqualTo(batchBytes);
        if (end.equals("stop")) {
            storage.start();
        }
        assertThat(storage.values()).isEqualTo(Collections.nCopies(WRITES, "v"));
    }

    @Test
    void aSegmentHasLostItsZerosForGoodBeforeTheNextExists() throws IOException {
        storage = TestStorage.started(SYNCED.with(SegmentConfig.DEFAULT.withMaxBytes(5000)));
        write(WRITES, "v");
        assertThat(fileBytes()).isEqualTo(5000);
        int batchBytes = fileBytes() - zeros();

        storage.append("v".repeat(4500));
        storage.losePower();

        assertThat(fileBytes()).isEqualTo(batchBytes);
    }

    @Test
    void anIdleLogIsCutOutsideTheAppendLock() throws IOException {
        write(WRITES, "v");
        LogState state = ((LocalLog) storage.log()).state();
        storage.disk.failWhen((operation, path) -> Thread.holdsLock(state));

        storage.simulation.runFor(70_000);

        storage.disk.failWhen((operation, path) -> false);
        assertThat(zeros()).isZero();
        write(1, "v");
        assertThat(storage.values()).isEqualTo(Collections.nCopies(WRITES + 1, "v"));
    }

    private void write(int count, String value) {
        for (int i = 0; i < count; i++) {
            storage.append(value);
            storage.log().flush();
        }
    }

    private int fileBytes() throws IOException {
        return storage.read(file(0, "log")).length;
    }

    private int zeros() throws IOException {
        return fileBytes() - TestStorage.bytes(storage.log()).readableBytes();
    }
}
