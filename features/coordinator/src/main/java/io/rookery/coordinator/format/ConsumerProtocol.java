package io.rookery.coordinator.format;

import io.netty.buffer.ByteBuf;
import io.netty.buffer.ByteBufUtil;
import io.netty.buffer.Unpooled;
import io.rookery.coordinator.TopicsImage;
import io.rookery.protocol.Bytes;
import io.rookery.protocol.MalformedMessageException;
import io.rookery.protocol.MessageReader;
import io.rookery.protocol.MessageWriter;
import io.rookery.protocol.Records;
import io.rookery.protocol.TopicPartition;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Consumer;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * The subscriptions and assignments that classic consumers put in their requests. Later versions only add fields at
 * the end, so any version can be read. Bytes that are something else give an empty result.
 */
public final class ConsumerProtocol {
    /** The protocol type of the groups that use these bytes. */
    public static final String TYPE = "consumer";

    /** What a member asks for, and what it still owns while it does. */
    public record Request(
            List<String> topics,
            List<TopicPartition> owned,
            @Nullable String rackId) {}

    /** What a member is given; the user data is for its own assignor. */
    public record Assignment(List<TopicPartition> partitions, boolean hasUserData) {}

    private ConsumerProtocol() {}

    /** Reads no further than the topics, since some clients claim a version whose other fields they omit. */
    public static Optional<List<String>> readTopics(Bytes subscription) {
        return read(subscription, in -> in.array(MessageReader::string));
    }

    public static Optional<Request> readRequest(Bytes subscription) {
        return read(subscription, in -> {
            List<String> topics = in.array(MessageReader::string);
            in.nullableBytes(); // The user data.
            List<TopicPartition> owned = in.version() >= 1 ? readPartitions(in) : List.of();
            if (in.version() >= 2) {
                in.int32(); // The generation.
            }
            return new Request(topics, owned, in.version() >= 3 ? in.nullableString() : null);
        });
    }

    public static Optional<Assignment> readAssignment(Bytes assignment) {
        if (assignment.size() == 0) {
            return Optional.of(new Assignment(List.of(), false));
        }
        return read(assignment, in -> {
            List<TopicPartition> partitions = readPartitions(in);
            Bytes userData = in.nullableBytes();
            return new Assignment(partitions, userData != null && userData.size() > 0);
        });
    }

    public static Bytes subscription(List<String> topics) {
        return write(out -> out.array(topics, MessageWriter::string));
    }

    /** Partitions of topics that no longer exist are left out. */
    public static Bytes assignment(PartitionSet partitions, TopicsImage topics) {
        List<Map.Entry<String, List<Integer>>> named =
                partitions
                        .byTopic((id, indexes) -> topics.withId(id).map(topic -> Map.entry(topic.name(), indexes)))
                        .stream()
                        .flatMap(Optional::stream)
                        .toList();
        return write(out -> out.array(named, (into, topic) -> {
            into.string(topic.getKey());
            into.array(topic.getValue(), MessageWriter::int32);
        }));
    }

    private static List<TopicPartition> readPartitions(MessageReader in) {
        List<List<TopicPartition>> topics = in.array(topic -> {
            String name = topic.string();
            return topic.array(partition -> new TopicPartition(name, partition.int32()));
        });
        return topics.stream().flatMap(List::stream).toList();
    }

    private static <T> Optional<T> read(Bytes bytes, Function<MessageReader, T> fields) {
        ByteBuf buffer = bytes.asBuffer();
        try {
            int version = MessageReader.read(buffer, 0, false, MessageReader::int16);
            return Optional.of(MessageReader.read(buffer, version, false, fields));
        } catch (MalformedMessageException somethingElse) {
            return Optional.empty();
        }
    }

    /** Version 0, without user data. */
    private static Bytes write(Consumer<MessageWriter> fields) {
        ByteBuf buffer = Unpooled.buffer().writeShort(0);
        var out = new MessageWriter(buffer, 0, false, Records::copyTo);
        fields.accept(out);
        out.nullableBytes(null);
        return Bytes.wrap(ByteBufUtil.getBytes(buffer));
    }
}
