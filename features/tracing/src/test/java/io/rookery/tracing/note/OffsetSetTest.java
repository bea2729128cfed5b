package io.rookery.tracing.note;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.ArrayList;
import java.util.BitSet;
import java.util.List;
import java.util.Random;
import org.junit.jupiter.api.Test;

class OffsetSetTest {
    @Test
    void itAgreesWithABitSet() {
        var random = new Random(20);
        for (int round = 0; round < 200; round++) {
            var set = new OffsetSet();
            var bits = new BitSet();
            for (int step = 0; step < 20; step++) {
                int from = random.nextInt(60);
                var span = new OffsetSpan(from, from + random.nextInt(8));
                assertThat(set.sizeWithin(span))
                        .isEqualTo(bits.get(from, (int) span.to()).cardinality());
                boolean adds = random.nextInt(3) > 0;
                bits.set(from, (int) span.to(), adds);
                if (adds) {
                    set.add(span);
                } else {
                    set = set.without(OffsetSet.of(span));
                }
            }
            List<OffsetSpan> runs = new ArrayList<>();
            for (int at = bits.nextSetBit(0); at >= 0; at = bits.nextSetBit(bits.nextClearBit(at))) {
                runs.add(new OffsetSpan(at, bits.nextClearBit(at)));
            }
            assertThat(set.spans()).isEqualTo(runs);
        }
    }
}
