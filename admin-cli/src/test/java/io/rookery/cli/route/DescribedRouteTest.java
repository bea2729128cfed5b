package io.rookery.cli.route;

import static org.assertj.core.api.Assertions.assertThat;

import io.rookery.protocol.message.DescribeRoutesResponse.Progress;
import io.rookery.routing.definition.RouteStart;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;

class DescribedRouteTest {
    private final DescribedRoute withoutLeaderOfOne = new DescribedRoute(
            new ConfiguredRoute("later", "orders", "checks", "", 0, false, Map.of(1, new RouteStart.Pin(10, 0))),
            List.of(0, 1),
            Map.of(
                    0,
                    Progress.builder()
                            .owedOffset(5)
                            .waitingRecords(1)
                            .unreadOffsets(2)
                            .build()));

    @Test
    void aSilentPartitionIsNotCountedAsEmpty() {
        assertThat(withoutLeaderOfOne.total(Progress::waitingRecords)).isEmpty();
        assertThat(withoutLeaderOfOne.troubles()).singleElement().asString().startsWith("partition 1: No leader");
        assertThat(withoutLeaderOfOne.loss(Map.of(1, 11L))).get().asString().contains("partition 1 is not known");
    }

    @Test
    void onlyWhatIsOwedCanBeLost() {
        assertThat(withoutLeaderOfOne.loss(Map.of(0, 5L, 1, 10L))).isEmpty();
        assertThat(withoutLeaderOfOne.loss(Map.of(0, 6L)))
                .get()
                .asString()
                .contains("up to 1 waiting record and 2 unread offsets");
    }
}
