package io.rookery.log.cleaner;

import static io.rookery.log.TestStorage.TINY;
import static io.rookery.log.producer.ProducerRequirements.CLIENT;
import static org.assertj.core.api.Assertions.assertThat;

import io.rookery.log.Log;
import io.rookery.log.LogConfig;
import io.rookery.log.TestStorage;
import io.rookery.protocol.records.TestBatches;
import java.io.IOException;
import java.util.Set;
import org.junit.jupiter.api.Test;

/** Two records fill a segment. */
class HoldTest {
    private static final long CHECK_MILLIS = 400_000;
    private static final LogConfig EXPIRING = TINY.with(LogConfig.Retention.FOREVER.withMillis(1));

    private TestStorage storage;

    @Test
    void retentionTakesOnlyWholeSegmentsThatEveryHolderHasReleased() {
        Log log = filled(EXPIRING.withHolders(Set.of("fast", "slow")));
        log.release("fast", 6);
        assertThat(afterCleanup()).isEqualTo("012345");

        log.release("slow", 3);
        assertThat(afterCleanup()).isEqualTo("2345");

        log.release("slow", 6);
        assertThat(afterCleanup()).isEmpty();
    }

    @Test
    void compactionNeitherRemovesHeldRecordsNorGoesByThem() {
        Log log =
                filled(TINY.with(LogConfig.Compaction.DEFAULT.withEnabled(true).withMinDirtyRatio(0))
                        .withHolders(Set.of("route")));
        assertThat(afterCleanup()).isEqualTo("012345");

        log.release("route", 3);
        assertThat(afterCleanup()).isEqualTo("12345");

        log.release("route", 6);
        assertThat(afterCleanup()).isEqualTo("345");
    }

    @Test
    void aLoadedLogIsHeldWhole() {
        filled(EXPIRING.withHolders(Set.of("route"))).release("route", 6);

        assertThat(storage.restart().heldOffset()).isZero();
        assertThat(afterCleanup()).isEqualTo("012345");
    }

    @Test
    void aReleaseNeverCoversRecordsThatItsHolderCannotHaveSeen() {
        Log log = filled(EXPIRING.withHolders(Set.of("route")));
        log.release("route", 100);
        assertThat(log.heldOffset()).isEqualTo(6);

        log.truncateTo(3);

        assertThat(log.heldOffset()).isEqualTo(3);
    }

    @Test
    void aHolderThatComesBackHoldsEverythingAgain() {
        LogConfig held = EXPIRING.withHolders(Set.of("route"));
        Log log = filled(held);
        log.release("route", 6);

        log.configure(EXPIRING);
        assertThat(log.heldOffset()).isEqualTo(Long.MAX_VALUE);
        assertThat(log.release("route", 6)).isFalse();
        log.configure(held);

        assertThat(log.heldOffset()).isZero();
    }

    @Test
    void recordsThatWereDeletedOnRequestGo() throws IOException {
        filled(EXPIRING.withHolders(Set.of("route"))).raiseStartOffset(3);

        afterCleanup();

        assertThat(storage.offsetsOf("log")).containsExactly(2L, 4L);
    }

    private Log filled(LogConfig config) {
        storage = TestStorage.started(config);
        Log log = storage.log();
        for (int index = 0; index < 6; index++) {
            log.appendAsLeader(TestBatches.keyed(storage.simulation.wallMillis(), "k=" + index), 0, CLIENT);
        }
        log.setHighWatermark(6);
        return log;
    }

    private String afterCleanup() {
        storage.simulation.runFor(CHECK_MILLIS);
        return String.join("", storage.values());
    }
}
