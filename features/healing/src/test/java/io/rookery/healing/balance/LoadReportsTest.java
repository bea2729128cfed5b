package io.rookery.healing.balance;

import static org.assertj.core.api.Assertions.assertThat;

import io.rookery.healing.plan.DiskSpace;
import io.rookery.healing.plan.Traffic;
import io.rookery.protocol.ErrorCode;
import io.rookery.protocol.TopicPartition;
import io.rookery.protocol.message.DescribeLoadResponse;
import io.rookery.protocol.message.DescribeLoadResponse.Partition;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;

class LoadReportsTest {
    private static final TopicPartition FIRST = new TopicPartition("t", 0);
    private static final TopicPartition SECOND = new TopicPartition("t", 1);

    private final LoadReports before = at(1000, 500, new Partition(0, 7, 100, 100), new Partition(1, 7, 300, 300));

    @Test
    void bytesOutAreSharedAsBytesInAreAlthoughRetentionHasShrunkALog() {
        LoadReports now = at(11_000, 8500, new Partition(0, 7, 50, 3100), new Partition(1, 7, 1300, 1300));

        assertThat(now.trafficSince(before))
                .isEqualTo(Map.of(FIRST, new Traffic(300, 600), SECOND, new Traffic(100, 200)));
    }

    @Test
    void theBytesOutOfATopicThatIsOnlyReadAreSharedBySize() {
        LoadReports now = at(2000, 900, new Partition(0, 7, 100, 100), new Partition(1, 7, 300, 300));

        assertThat(now.trafficSince(before)).isEqualTo(Map.of(FIRST, new Traffic(0, 100), SECOND, new Traffic(0, 300)));
    }

    @Test
    void nothingIsMeasuredAcrossAChangeOfLeadersOrARestart() {
        assertThat(at(2000, 900, new Partition(0, 9, 100, 900), new Partition(1, 7, 300, 300))
                        .trafficSince(before))
                .isEmpty();
        assertThat(at(2000, 900, new Partition(1, 7, 300, 300)).trafficSince(before))
                .isEmpty();
        assertThat(at(10, 900, new Partition(0, 7, 100, 100), new Partition(1, 7, 300, 300))
                        .trafficSince(before))
                .isEmpty();
        assertThat(before.trafficSince(LoadReports.NONE)).isEmpty();
    }

    @Test
    void countersThatFallShowNoTraffic() {
        assertThat(at(2000, 0, new Partition(0, 7, 0, 0), new Partition(1, 7, 0, 0))
                        .trafficSince(before)
                        .values())
                .containsExactly(Traffic.NONE, Traffic.NONE);
    }

    @Test
    void aDeletedLogCountsAsFreeButNotAsUsable() {
        assertThat(before.disk(1)).contains(new DiskSpace(1000, 400, 300));
        assertThat(before.disk(2)).isEmpty();
    }

    private static LoadReports at(long millis, long bytesOut, Partition... partitions) {
        return new LoadReports(Map.of(
                1,
                new DescribeLoadResponse(
                        ErrorCode.NONE,
                        millis,
                        List.of(new DescribeLoadResponse.Directory(1000, 300, 100)),
                        List.of(new DescribeLoadResponse.Topic("t", bytesOut, List.of(partitions))))));
    }
}
