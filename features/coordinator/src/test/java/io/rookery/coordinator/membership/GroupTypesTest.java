package io.rookery.coordinator.membership;

import static org.assertj.core.api.Assertions.assertThat;

import io.netty.buffer.ByteBuf;
import io.netty.buffer.ByteBufUtil;
import io.netty.buffer.Unpooled;
import io.rookery.coordinator.TestGroupTypes;
import io.rookery.coordinator.classic.ClassicGroupType;
import io.rookery.coordinator.format.RecordKey;
import java.util.List;
import org.junit.jupiter.api.Test;

class GroupTypesTest {
    private static final String CONSUMER_GROUP_KEY = "5208000167";

    @Test
    void aKeyIsKnownOnlyWhileItsTypeIsInTheTable() {
        var classicOnly = new GroupTypes(List.of(ClassicGroupType.INSTANCE));

        assertThat(classicOnly.readKey(bytes(CONSUMER_GROUP_KEY))).isEmpty();
        assertThat(TestGroupTypes.ALL.readKey(bytes(CONSUMER_GROUP_KEY)))
                .contains(new RecordKey.ConsumerGroupMetadata("g"));
    }

    @Test
    void offsetsBelongToNoType() {
        assertThat(new GroupTypes(List.of()).readKey(bytes("000100016700017400000005")))
                .contains(new RecordKey.Offset("g", "t", 5));
    }

    private static ByteBuf bytes(String hex) {
        return Unpooled.wrappedBuffer(ByteBufUtil.decodeHexDump(hex));
    }
}
