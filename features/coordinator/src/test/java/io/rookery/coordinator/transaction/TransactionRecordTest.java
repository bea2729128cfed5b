package io.rookery.coordinator.transaction;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.netty.buffer.ByteBuf;
import io.netty.buffer.ByteBufUtil;
import io.netty.buffer.Unpooled;
import io.rookery.coordinator.ProducerIdAndEpoch;
import io.rookery.protocol.MessageWriter;
import io.rookery.protocol.Records;
import io.rookery.protocol.TopicPartition;
import java.util.List;
import org.junit.jupiter.api.Test;

class TransactionRecordTest {
    private static final ProducerIdAndEpoch PRODUCER = new ProducerIdAndEpoch(7, (short) 2);
    private static final TransactionState EMPTY = TransactionState.empty(PRODUCER, ProducerIdAndEpoch.NONE, 1000, 9);
    private static final TransactionState ONGOING =
            EMPTY.adding(List.of(new TopicPartition("t", 5), new TopicPartition("t", 3)), false, 10);

    @Test
    void theKeyIsTheIdInVersion0() {
        ByteBuf key = Unpooled.buffer();
        new TransactionRecord("a", null).writeKey(new MessageWriter(key, 0, false, Records::copyTo));

        assertThat(key).isEqualTo(bytes("0000 000161"));
        assertThat(TransactionRecord.readKey(key)).contains("a");
        assertThat(TransactionRecord.readKey(bytes("0001 000161"))).isEmpty();
    }

    @Test
    void whatKafka3HasFieldsForIsWrittenInVersion0() {
        assertValue(EMPTY, "0000 0000000000000007 0002 000003e8 00 ffffffff 0000000000000009 ffffffffffffffff");
        assertValue(
                ONGOING,
                "0000 0000000000000007 0002 000003e8 01 00000001 000174 00000002 00000003 00000005 000000000000000a 000000000000000a");
    }

    @Test
    void theRestGoesInTaggedFieldsOfVersion1() {
        assertValue(
                ONGOING.ending(true, true, 11).heldBy(ONGOING.raised(), PRODUCER),
                "0001 0000000000000007 0003 000003e8 02 02 0274 03 00000003 00000005 00 000000000000000b 000000000000000a"
                        + " 02 02 02 0002 88a401 0a 0000000000000007 0002");
    }

    @Test
    void unknownTagsAreSkippedAndAnUnknownStatusIsRefused() {
        String value = "0001 0000000000000007 0002 000003e8 %s 00 0000000000000009 ffffffffffffffff 01 03 02 0001";

        assertThat(TransactionRecord.readValue(bytes(value.formatted("00")))).isEqualTo(EMPTY);
        assertThatThrownBy(() -> TransactionRecord.readValue(bytes(value.formatted("08"))))
                .hasMessageContaining("unknown status 8");
    }

    private static void assertValue(TransactionState state, String hex) {
        ByteBuf written = Unpooled.buffer();
        new TransactionRecord("a", state).writeValue(written);
        assertThat(ByteBufUtil.hexDump(written)).isEqualTo(hex.replace(" ", ""));
        assertThat(TransactionRecord.readValue(written)).isEqualTo(state);
    }

    private static ByteBuf bytes(String hex) {
        return Unpooled.wrappedBuffer(ByteBufUtil.decodeHexDump(hex.replace(" ", "")));
    }
}
