package io.rookery.queues.leader;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

class ShareGroupSeriesTest {
    @Test
    void groupsBeyondTheLimitShareOneSeriesUntilAPlaceIsFree() {
        var series = new ShareGroupSeries();
        var named = IntStream.range(0, ShareGroupSeries.MAX_GROUPS)
                .mapToObj(index -> series.open("g" + index))
                .toList();
        ShareGroupSeries.Values others = series.open("late");
        assertThat(named).doesNotHaveDuplicates().doesNotContain(others);
        assertThat(series.open("later")).isSameAs(others);
        assertThat(series.open("g3")).isSameAs(named.get(3));

        series.close(named.get(7));

        assertThat(series.open("next")).isNotSameAs(others);
        assertThat(series.open("g7")).isSameAs(others);
    }
}
