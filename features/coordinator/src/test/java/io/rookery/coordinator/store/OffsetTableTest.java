package io.rookery.coordinator.store;

import static org.assertj.core.api.Assertions.assertThat;

import io.rookery.coordinator.format.CommittedOffset;
import io.rookery.protocol.TopicPartition;
import java.util.HashMap;
import java.util.Map;
import java.util.Optional;
import java.util.Random;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;

class OffsetTableTest {
    @Property(tries = 50, seed = "1")
    void behavesAsAMap(@ForAll long seed) {
        var random = new Random(seed);
        var table = new OffsetTable();
        Map<TopicPartition, CommittedOffset> model = new HashMap<>();
        for (int step = 0; step < 3000; step++) {
            var key = new TopicPartition("t" + random.nextInt(5), random.nextInt(40));
            // Spells of growth and of shrinking, so that it is rebuilt in both directions.
            if (random.nextInt(10) < (step / 750 % 2 == 0 ? 9 : 1)) {
                var offset = new CommittedOffset(
                        random.nextLong(),
                        random.nextInt(3) - 1,
                        random.nextBoolean() ? "" : "note",
                        step,
                        random.nextInt(2) - 1);
                table.put(key.topic(), key.partition(), offset);
                model.put(key, offset);
            } else {
                table.remove(key.topic(), key.partition());
                model.remove(key);
            }
            assertThat(table.get(key.topic(), key.partition())).isEqualTo(Optional.ofNullable(model.get(key)));
            assertThat(table.size()).isEqualTo(model.size());
        }
        Map<TopicPartition, CommittedOffset> listed = new HashMap<>();
        table.forEach((topic, partition, offset) -> listed.put(new TopicPartition(topic, partition), offset));
        assertThat(listed).isEqualTo(model);
    }
}
