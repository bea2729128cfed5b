package io.rookery.log.cleaner;

import static org.assertj.core.api.Assertions.assertThat;

import io.netty.buffer.Unpooled;
import io.netty.buffer.UnpooledByteBufAllocator;
import org.junit.jupiter.api.Test;

class OffsetMapTest {
    @Test
    void growsWithItsKeysAndStopsAtItsLimit() {
        long before = usedDirectMemory();
        try (var keys = new OffsetMap(100, 1 << 20, 0.9)) {
            assertThat(usedDirectMemory() - before).isLessThan(10_000);
            int count = 0;
            while (keys.put(Unpooled.copyInt(count), 100 + count)) {
                count++;
            }

            assertThat(usedDirectMemory() - before).isEqualTo(1 << 20);
            assertThat(count).isBetween(52_000, 59_000);
            for (int key = 0; key < count; key++) {
                assertThat(keys.hasLater(Unpooled.copyInt(key), 99 + key)).isTrue();
                assertThat(keys.hasLater(Unpooled.copyInt(key), 100 + key)).isFalse();
            }
            assertThat(keys.hasLater(Unpooled.copyInt(count), 0)).isFalse();
            assertThat(keys.put(Unpooled.copyInt(0), 1_000_000))
                    .as("a known key needs no room")
                    .isTrue();
            assertThat(keys.put(Unpooled.copyInt(0), 100L + Integer.MAX_VALUE)).isFalse();
        }
    }

    private static long usedDirectMemory() {
        return UnpooledByteBufAllocator.DEFAULT.metric().usedDirectMemory();
    }
}
