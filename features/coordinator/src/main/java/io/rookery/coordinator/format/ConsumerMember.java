package io.rookery.coordinator.format;

import io.netty.buffer.ByteBuf;
import io.rookery.protocol.MessageReader;
import io.rookery.protocol.MessageWriter;
import io.rookery.protocol.message.JoinGroupRequest.Protocol;
import java.util.List;
import java.util.TreeSet;
import org.jspecify.annotations.Nullable;

/**
 * A member of a KIP-848 group. Its target is not stored: a new coordinator works that out again from what the
 * members hold.
 *
 * @param classic present if the member speaks the classic protocol
 */
public record ConsumerMember(
        Profile profile,
        Subscription subscription,
        CurrentAssignment assignment,
        @Nullable Classic classic) implements RecordValue {
    private static final VersionedValue FRAME = new VersionedValue("a consumer group's member", 0, 0);

    /** Who the member is, and how long it may take to give up a partition. */
    public record Profile(
            @Nullable String instanceId,
            @Nullable String rackId,
            String clientId,
            String clientHost,
            int rebalanceMillis) {}

    /** What the member wants. The topics are sorted, and an empty pattern is none. */
    public record Subscription(
            List<String> topics, String pattern, @Nullable String assignor) {
        public static final Subscription NONE = new Subscription(List.of(), "", null);

        public Subscription {
            topics = List.copyOf(new TreeSet<>(topics));
        }
    }

    /** What it takes to turn the member back into one of a classic group. */
    public record Classic(int sessionMillis, List<Protocol> protocols) {}

    public ConsumerMember with(CurrentAssignment next) {
        return new ConsumerMember(profile, subscription, next, classic);
    }

    static ConsumerMember read(ByteBuf value) {
        return FRAME.read(
                value,
                in -> new ConsumerMember(
                        new Profile(in.nullableString(), in.nullableString(), in.string(), in.string(), in.int32()),
                        new Subscription(in.array(MessageReader::string), in.string(), in.nullableString()),
                        new CurrentAssignment(in.int32(), in.int32(), PartitionSet.read(in), PartitionSet.read(in)),
                        in.nullableStruct(terms -> new Classic(
                                terms.int32(), terms.array(each -> new Protocol(each.string(), each.bytes()))))));
    }

    @Override
    public void write(ByteBuf target) {
        MessageWriter out = FRAME.start(target, 0);
        out.nullableString(profile.instanceId());
        out.nullableString(profile.rackId());
        out.string(profile.clientId());
        out.string(profile.clientHost());
        out.int32(profile.rebalanceMillis());
        out.array(subscription.topics(), MessageWriter::string);
        out.string(subscription.pattern());
        out.nullableString(subscription.assignor());
        out.int32(assignment.epoch());
        out.int32(assignment.previousEpoch());
        assignment.assigned().write(out);
        assignment.revoking().write(out);
        out.nullableStruct(classic, ConsumerMember::writeClassic);
        out.taggedFieldCount(0);
    }

    private static void writeClassic(MessageWriter out, Classic classic) {
        out.int32(classic.sessionMillis());
        out.array(classic.protocols(), (into, protocol) -> {
            into.string(protocol.name());
            into.bytes(protocol.metadata());
        });
    }
}
