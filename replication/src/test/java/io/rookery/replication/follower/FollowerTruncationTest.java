package io.rookery.replication.follower;

import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class FollowerTruncationTest {
    @ParameterizedTest(name = "{0}")
    @CsvSource({
        "records above the high watermark are dropped, 7, 5, 10, false",
        "so are those from the high watermark on, 5, 5, 10, false",
        "records below it are set aside, 4, 5, 10, true",
        "a whole log is set aside whatever its high watermark, 0, 0, 10, true",
        "an empty log has nothing to lose, 0, 0, 0, false",
        "nor has one that ends at the offset, 10, 10, 10, false"
    })
    void whatMayHaveBeenCommittedIsKept(String story, long offset, long highWatermark, long endOffset, boolean kept) {
        assertThat(FollowerTruncation.mayLoseCommitted(offset, highWatermark, endOffset))
                .as(story)
                .isEqualTo(kept);
    }
}
