package io.rookery.coordinator.format;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.netty.buffer.ByteBuf;
import io.netty.buffer.ByteBufUtil;
import io.netty.buffer.Unpooled;
import io.rookery.coordinator.TestGroupTypes;
import io.rookery.protocol.Bytes;
import io.rookery.protocol.MessageWriter;
import io.rookery.protocol.Records;
import io.rookery.protocol.TopicPartition;
import io.rookery.protocol.Uuid;
import io.rookery.protocol.message.JoinGroupRequest.Protocol;
import java.util.HexFormat;
import java.util.List;
import org.jspecify.annotations.Nullable;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class RecordFormatsTest {
    private static final RecordKey OFFSET = new RecordKey.Offset("g", "t", 5);
    private static final RecordKey GROUP = new RecordKey.GroupMetadata("g");
    private static final Bytes AA = Bytes.wrap(new byte[] {(byte) 0xaa});
    private static final Bytes BB = Bytes.wrap(new byte[] {(byte) 0xbb});

    @Test
    void keys() {
        assertKey(OFFSET, "0001 000167 000174 00000005");
        assertKey(GROUP, "0002 000167");
        assertKey(new RecordKey.ConsumerGroupMetadata("g"), "5208 000167");
        assertKey(new RecordKey.ConsumerGroupMember("g", "m"), "5209 000167 00016d");
        assertThat(TestGroupTypes.ALL.readKey(bytes("0000 000167 000174 00000005")))
                .contains(OFFSET);
        assertThat(TestGroupTypes.ALL.readKey(bytes("0003 000167"))).isEmpty();
    }

    @Test
    void offsetsAreWrittenInVersion3UnlessTheyHaveTheirOwnExpiry() {
        assertValue(
                OFFSET,
                new CommittedOffset(7, 2, "m", 9, -1),
                "0003 0000000000000007 00000002 00016d 0000000000000009");
        assertValue(
                OFFSET,
                new CommittedOffset(7, -1, "m", 9, 11),
                "0001 0000000000000007 00016d 0000000000000009 000000000000000b");
    }

    @ParameterizedTest
    @CsvSource({
        "0000 0000000000000007 00016d 0000000000000009, -1",
        "0002 0000000000000007 00016d 0000000000000009, -1",
        "0004 0000000000000007 00000002 026d 0000000000000009 01 00 01 ff, 2"
    })
    void otherVersionsOfAnOffsetAreRead(String hex, int leaderEpoch) {
        assertThat(OFFSET.readValue(bytes(hex))).isEqualTo(new CommittedOffset(7, leaderEpoch, "m", 9, -1));
    }

    @Test
    void groupsAreWrittenInVersion3() {
        assertValue(
                GROUP,
                snapshot(9, "i", 1),
                "0003 000163 00000004 000170 00016d 0000000000000009 00000001"
                        + " 00016d 000169 00016b 000168 00000001 00000002 00000001aa 00000001bb");
        assertValue(
                GROUP,
                new ClassicSnapshot("c", 5, null, null, 9, List.of()),
                "0003 000163 00000005 ffff ffff 0000000000000009 00000000");
    }

    @Test
    void otherVersionsOfAGroupAreRead() {
        String head = " 000163 00000004 000170 00016d ";
        String member = " 00000001 00016d 00016b 000168 ";
        String shares = " 00000002 00000001aa 00000001bb";
        assertThat(GROUP.readValue(bytes("0000" + head + member + shares))).isEqualTo(snapshot(-1, null, 2));
        assertThat(GROUP.readValue(bytes("0001" + head + member + "00000001" + shares)))
                .isEqualTo(snapshot(-1, null, 1));
        assertThat(GROUP.readValue(bytes("0002" + head + "0000000000000009" + member + "00000001" + shares)))
                .isEqualTo(snapshot(9, null, 1));
        assertThat(GROUP.readValue(bytes("0004 0263 00000004 0270 026d 0000000000000009 02"
                        + " 026d 0269 026b 0268 00000001 00000002 02aa 02bb 010701ff 00")))
                .isEqualTo(snapshot(9, "i", 1));
    }

    @Test
    void consumerGroupsAndTheirMembers() {
        assertValue(
                new RecordKey.ConsumerGroupMetadata("g"), new GroupEpoch(4, 9), "0000 00000004 0000000000000009 00");
        var member = new ConsumerMember(
                new ConsumerMember.Profile("i", null, "k", "h", 1),
                new ConsumerMember.Subscription(List.of("t"), "r", "a"),
                new CurrentAssignment(4, 3, PartitionSet.of(new Uuid(1, 2), List.of(5, 6)), PartitionSet.NONE),
                new ConsumerMember.Classic(2, List.of(new Protocol("p", AA))));
        assertValue(
                new RecordKey.ConsumerGroupMember("g", "m"),
                member,
                "0000 0269 00 026b 0268 00000001 020274 0272 0261 00000004 00000003"
                        + " 02 00000000000000010000000000000002 03 00000005 00000006 01"
                        + " 01 00000002 02 0270 02aa 00");
    }

    @Test
    void anUnknownValueVersionIsAnError() {
        assertThatThrownBy(() -> OFFSET.readValue(bytes("0005 00")))
                .hasMessageContaining("has version 5, and only 0 to 4 are known");
    }

    @Test
    void aSubscriptionFromTheFutureIsReadAsFarAsItIsKnown() {
        Bytes future = Bytes.wrap(ByteBufUtil.getBytes(
                bytes("0009 00000001 000174 ffffffff 00000001 000174 00000001 00000005 00000004 000172 cafe")));
        assertThat(ConsumerProtocol.readRequest(future))
                .contains(new ConsumerProtocol.Request(List.of("t"), List.of(new TopicPartition("t", 5)), "r"));
        assertThat(ConsumerProtocol.readRequest(AA)).isEmpty();
    }

    private static ClassicSnapshot snapshot(long stateMillis, @Nullable String instanceId, int rebalanceMillis) {
        var member = new ClassicSnapshot.Member("m", instanceId, "k", "h", rebalanceMillis, 2, AA, BB);
        return new ClassicSnapshot("c", 4, "p", "m", stateMillis, List.of(member));
    }

    private static void assertKey(RecordKey key, String hex) {
        ByteBuf written = Unpooled.buffer();
        key.write(new MessageWriter(written, 0, false, Records::copyTo));
        assertThat(ByteBufUtil.hexDump(written)).isEqualTo(hex.replace(" ", ""));
        assertThat(TestGroupTypes.ALL.readKey(written)).contains(key);
    }

    private static void assertValue(RecordKey key, RecordValue value, String hex) {
        ByteBuf written = Unpooled.buffer();
        value.write(written);
        assertThat(ByteBufUtil.hexDump(written)).isEqualTo(hex.replace(" ", ""));
        assertThat(key.readValue(written)).isEqualTo(value);
    }

    private static ByteBuf bytes(String hex) {
        return Unpooled.wrappedBuffer(HexFormat.of().parseHex(hex.replace(" ", "")));
    }
}
