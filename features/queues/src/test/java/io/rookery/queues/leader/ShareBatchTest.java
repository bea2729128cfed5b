package io.rookery.queues.leader;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static org.assertj.core.api.Assertions.assertThat;

import io.netty.buffer.ByteBuf;
import io.rookery.protocol.records.Codec;
import io.rookery.protocol.records.RecordBatch;
import io.rookery.protocol.records.TestBatches;
import io.rookery.selector.Selector;
import java.util.Optional;
import org.junit.jupiter.api.Test;

class ShareBatchTest {
    @Test
    void aFilterSkipsNothingInADamagedBatch() {
        ByteBuf bytes = TestBatches.withHeaders(Codec.NONE, 0, "a region=us", "b region=eu")
                .build();
        assertThat(filtered(bytes).nextDeliverable(0, true)).isEqualTo(1);

        bytes.setByte(bytes.toString(ISO_8859_1).lastIndexOf("eu"), 'x');

        assertThat(filtered(bytes).nextDeliverable(1, true)).isEqualTo(1);
    }

    private static ShareBatch filtered(ByteBuf bytes) {
        return ShareBatch.of(
                RecordBatch.allIn(bytes).get(0), Optional.of(Selector.parse("region = 'eu'")), Optional.empty());
    }
}
