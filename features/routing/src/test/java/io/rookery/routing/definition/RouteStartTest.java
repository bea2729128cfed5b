package io.rookery.routing.definition;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.rookery.protocol.Uuid;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

class RouteStartTest {
    @Test
    void aStartIsStoredOnlyIfItCanBeDescribed() {
        assertThat(RouteStart.parse(startIn(1500).storableText())).contains(startIn(1500));
        assertThatThrownBy(startIn(2000)::storableText).hasMessageContainingAll("2000 partitions", "from.beginning");
    }

    private static RouteStart startIn(int partitions) {
        return new RouteStart(
                new Uuid(1, 2),
                IntStream.range(0, partitions)
                        .boxed()
                        .collect(Collectors.toMap(index -> index, index -> new RouteStart.Pin(999_999_999_999L, 999))));
    }
}
