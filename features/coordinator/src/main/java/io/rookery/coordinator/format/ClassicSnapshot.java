package io.rookery.coordinator.format;

import io.netty.buffer.ByteBuf;
import io.rookery.protocol.Bytes;
import io.rookery.protocol.MessageReader;
import io.rookery.protocol.MessageWriter;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * One generation of a classic group, with its assignment.
 *
 * @param stateMillis when the group reached this state; {@link #NO_TIME} in old records
 */
public record ClassicSnapshot(
        String protocolType,
        int generation,
        @Nullable String protocol,
        @Nullable String leader,
        long stateMillis,
        List<Member> members)
        implements RecordValue {
    private static final VersionedValue FRAME = new VersionedValue("a group", 4, 4);
    private static final int WRITTEN_VERSION = 3;

    /** The subscription is the member's metadata for the group's protocol. */
    public record Member(
            String id,
            @Nullable String instanceId,
            String clientId,
            String clientHost,
            int rebalanceMillis,
            int sessionMillis,
            Bytes subscription,
            Bytes assignment) {
        private static Member read(MessageReader in) {
            String id = in.string();
            String instanceId = in.version() >= 3 ? in.nullableString() : null;
            String clientId = in.string();
            String clientHost = in.string();
            // Version 0 has one time-out for both purposes.
            int rebalanceMillis = in.int32();
            int sessionMillis = in.version() >= 1 ? in.int32() : rebalanceMillis;
            var member = new Member(
                    id, instanceId, clientId, clientHost, rebalanceMillis, sessionMillis, in.bytes(), in.bytes());
            in.skipTaggedFields();
            return member;
        }

        private void write(MessageWriter out) {
            out.string(id);
            out.nullableString(instanceId);
            out.string(clientId);
            out.string(clientHost);
            out.int32(rebalanceMillis);
            out.int32(sessionMillis);
            out.bytes(subscription);
            out.bytes(assignment);
        }
    }

    static ClassicSnapshot read(ByteBuf value) {
        return FRAME.read(
                value,
                in -> new ClassicSnapshot(
                        in.string(),
                        in.int32(),
                        in.nullableString(),
                        in.nullableString(),
                        in.version() >= 2 ? in.int64() : NO_TIME,
                        in.array(Member::read)));
    }

    @Override
    public void write(ByteBuf target) {
        MessageWriter out = FRAME.start(target, WRITTEN_VERSION);
        out.string(protocolType);
        out.int32(generation);
        out.nullableString(protocol);
        out.nullableString(leader);
        out.int64(stateMillis);
        out.array(members, (into, member) -> member.write(into));
    }
}
