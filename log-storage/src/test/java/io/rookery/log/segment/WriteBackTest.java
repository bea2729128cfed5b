package io.rookery.log.segment;

import static io.rookery.log.TestStorage.KEEP_ALL;
import static io.rookery.log.TestStorage.file;
import static io.rookery.log.producer.ProducerRequirements.CLIENT;
import static org.assertj.core.api.Assertions.assertThat;

import io.rookery.log.StorageConfig;
import io.rookery.log.TestStorage;
import io.rookery.log.checkpoint.CleanShutdownFile;
import io.rookery.protocol.TopicPartition;
import io.rookery.protocol.records.TestBatches;
import io.rookery.runtime.MemoryDisk;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.atomic.AtomicBoolean;
import org.junit.jupiter.api.Test;

/** The system may report a failed write-back only through a descriptor that was open at the time. */
class WriteBackTest {
    private static final long UNTIL_IDLE_MILLIS = 120_000;

    private final TestStorage storage = new TestStorage(1, KEEP_ALL);

    @Test
    void idleFileIsSyncedBeforeItIsClosed() {
        storage.start();
        storage.append("a");
        List<Path> synced = watchSyncs();

        storage.simulation.runFor(UNTIL_IDLE_MILLIS);

        assertThat(storage.disk.openFiles()).isZero();
        assertThat(synced).contains(file(0, "log"));
    }

    @Test
    void fileThatMakesRoomForAnotherIsSyncedFirst() {
        storage.storageConfig = StorageConfig.DEFAULT.withMaxOpenFiles(32);
        storage.start();
        storage.append("a");
        List<Path> synced = watchSyncs();

        for (int index = 0; index < 200; index++) {
            storage.log(new TopicPartition("other", index)).appendAsLeader(TestBatches.of("b"), 0, CLIENT);
        }
        assertThat(storage.disk.openFiles()).isLessThanOrEqualTo(34);
        storage.simulation.runReady();

        assertThat(synced).contains(file(0, "log"));
    }

    @Test
    void failureOfThatSyncTakesTheDirectoryOfflineThoughALaterOneWouldSucceed() throws IOException {
        storage.start();
        storage.append("a");
        var first = new AtomicBoolean(true);
        storage.disk.failWhen((operation, path) ->
                operation == MemoryDisk.Operation.SYNC && path.equals(file(0, "log")) && first.getAndSet(false));

        storage.simulation.runFor(UNTIL_IDLE_MILLIS);
        storage.stop();

        assertThat(storage.events).containsExactly("/data/a failed with [orders-0], the last");
        assertThat(storage.disk.list(TestStorage.FIRST)).doesNotContain(CleanShutdownFile.NAME);
    }

    private List<Path> watchSyncs() {
        List<Path> synced = new ArrayList<>();
        storage.disk.failWhen((operation, path) -> operation == MemoryDisk.Operation.SYNC && !synced.add(path));
        return synced;
    }
}
