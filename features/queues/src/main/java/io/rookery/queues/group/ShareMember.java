package io.rookery.queues.group;

import io.netty.buffer.ByteBuf;
import io.rookery.coordinator.GroupClient;
import io.rookery.coordinator.format.PartitionSet;
import io.rookery.coordinator.format.RecordValue;
import io.rookery.coordinator.format.VersionedValue;
import io.rookery.protocol.MessageReader;
import io.rookery.protocol.MessageWriter;
import io.rookery.protocol.message.ShareGroupHeartbeatRequest;
import java.util.List;
import java.util.TreeSet;
import org.jspecify.annotations.Nullable;

/**
 * What is stored of a share group's member.
 *
 * @param topics sorted
 * @param previousEpoch the epoch that the member still believes in if it missed the last answer
 * @param assigned what it has been told to read
 */
record ShareMember(
        @Nullable String rackId,
        String clientId,
        String clientHost,
        List<String> topics,
        int epoch,
        int previousEpoch,
        PartitionSet assigned)
        implements RecordValue {
    static final ShareMember NEW = new ShareMember(null, "", "", List.of(), 0, 0, PartitionSet.NONE);

    private static final VersionedValue FRAME = new VersionedValue("a share group's member", 0, 0);

    static ShareMember read(ByteBuf value) {
        return FRAME.read(
                value,
                in -> new ShareMember(
                        in.nullableString(),
                        in.string(),
                        in.string(),
                        in.array(MessageReader::string),
                        in.int32(),
                        in.int32(),
                        PartitionSet.read(in)));
    }

    /** With what a heartbeat says of its sender. A null there stands for no change. */
    ShareMember describedBy(GroupClient client, ShareGroupHeartbeatRequest request) {
        List<String> subscribed = request.subscribedTopicNames();
        return new ShareMember(
                request.rackId() != null || request.memberEpoch() == ShareHeartbeatRules.JOIN
                        ? request.rackId()
                        : rackId,
                client.id(),
                client.host(),
                subscribed == null ? topics : List.copyOf(new TreeSet<>(subscribed)),
                epoch,
                previousEpoch,
                assigned);
    }

    /** After an answer to a heartbeat with the believed epoch. That stays valid, since the answer may be lost. */
    ShareMember told(int nextEpoch, int believedEpoch, PartitionSet nextAssigned) {
        return new ShareMember(
                rackId,
                clientId,
                clientHost,
                topics,
                nextEpoch,
                believedEpoch == nextEpoch ? previousEpoch : believedEpoch,
                nextAssigned);
    }

    @Override
    public void write(ByteBuf target) {
        MessageWriter out = FRAME.start(target, 0);
        out.nullableString(rackId);
        out.string(clientId);
        out.string(clientHost);
        out.array(topics, MessageWriter::string);
        out.int32(epoch);
        out.int32(previousEpoch);
        assigned.write(out);
        out.taggedFieldCount(0);
    }
}
