package io.rookery.tiering.partition;

import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.api.Test;

class UploadLagTest {
    private final UploadLag lag = new UploadLag();

    @Test
    void aPartitionThatKeepsUpHasNoneThoughASegmentAlwaysWaits() {
        for (long step = 1; step < 10; step++) {
            assertThat(lag.millis(100 * step, 100 * step + 100, 1000 * step)).isZero();
        }
    }

    @Test
    void itGrowsFromTheCloseOfASegmentUntilItsUpload() {
        assertThat(lag.millis(100, 100, 0)).isZero();
        assertThat(lag.millis(100, 200, 50_000)).isZero();
        assertThat(lag.millis(100, 300, 57_000)).isEqualTo(7000);
        assertThat(lag.millis(300, 300, 58_000)).isZero();
    }
}
