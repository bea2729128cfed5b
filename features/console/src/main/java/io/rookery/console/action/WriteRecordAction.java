package io.rookery.console.action;

import static java.util.Objects.requireNonNullElse;

import io.netty.buffer.ByteBuf;
import io.netty.buffer.Unpooled;
import io.rookery.api.route.AuditEntry;
import io.rookery.console.route.ConsoleRoute;
import io.rookery.console.visitor.ConsoleException;
import io.rookery.console.visitor.VisitorClient;
import io.rookery.protocol.ErrorCode;
import io.rookery.protocol.Records;
import io.rookery.protocol.TopicPartition;
import io.rookery.protocol.Uuid;
import io.rookery.protocol.message.Api;
import io.rookery.protocol.message.MetadataResponse;
import io.rookery.protocol.message.ProduceRequest;
import io.rookery.protocol.message.ProduceResponse;
import io.rookery.protocol.records.BatchBuilder;
import io.rookery.protocol.records.Codec;
import io.rookery.protocol.records.Compression;
import io.rookery.protocol.records.KeyPartitioner;
import io.rookery.protocol.records.RecordHeader;
import io.rookery.runtime.Stages;
import java.nio.charset.StandardCharsets;
import java.util.HexFormat;
import java.util.List;
import java.util.concurrent.CompletionStage;
import org.jspecify.annotations.Nullable;

/** Writes one record, with acks=all. It is sent once, so it is never stored twice. */
public final class WriteRecordAction {
    private static final int VERSION = 9;
    private static final short ALL_REPLICAS = -1;

    enum Format {
        TEXT,
        HEX,
        NONE
    }

    record Field(Format format, String data) {}

    record TextHeader(String name, String value) {}

    /** With the partition -1, a key goes where the Java producer would put it, and a record without one anywhere. */
    record Wanted(String topic, int partition, Field key, Field value, List<TextHeader> headers) {}

    record Written(int partition, long offset) {}

    private WriteRecordAction() {}

    public static ConsoleRoute route() {
        return ConsoleRoute.action(
                "write-record",
                Wanted.class,
                (visit, wanted) -> visit.client()
                        .topic(wanted.topic())
                        .thenCompose(topic -> write(visit.client(), topic, wanted)));
    }

    private static CompletionStage<Written> write(VisitorClient client, MetadataResponse.Topic topic, Wanted wanted) {
        ByteBuf key = bytesOf("key", wanted.key());
        MetadataResponse.Partition partition = choose(client, topic, wanted.partition(), key);
        var id = new TopicPartition(wanted.topic(), partition.partitionIndex());
        if (partition.leaderId() < 0) {
            throw new ConsoleException(503, "Cannot write to " + id + ". It has no leader.");
        }
        ByteBuf batch = new BatchBuilder(Compression.of(Codec.NONE))
                .add(
                        client.context().environment().clock().wallMillis(),
                        key,
                        bytesOf("value", wanted.value()),
                        wanted.headers().stream()
                                .map(header -> RecordHeader.of(header.name(), header.value()))
                                .toList())
                .build();
        var request = new ProduceRequest(
                null,
                ALL_REPLICAS,
                VisitorClient.WAIT_MILLIS,
                List.of(new ProduceRequest.Topic(
                        id.topic(),
                        Uuid.ZERO,
                        List.of(new ProduceRequest.Partition(id.partition(), new Records.InBuffer(batch))))));
        return client.send(partition.leaderId(), request, VERSION)
                .thenApply(
                        answer -> answer.responses().get(0).partitionResponses().get(0))
                .exceptionally(unanswered -> ProduceResponse.Partition.builder()
                        .errorCode(ErrorCode.REQUEST_TIMED_OUT)
                        .baseOffset(-1)
                        .errorMessage(Stages.cause(unanswered).getMessage())
                        .build())
                .thenApply(result -> finish(client, id, result));
    }

    private static Written finish(VisitorClient client, TopicPartition id, ProduceResponse.Partition result) {
        ErrorCode error = result.errorCode();
        if (error != ErrorCode.TOPIC_AUTHORIZATION_FAILED) {
            client.audit(Api.PRODUCE, AuditEntry.of(error, "partition", id, "offset", result.baseOffset()));
        }
        if (error == ErrorCode.REQUEST_TIMED_OUT
                || error == ErrorCode.NOT_ENOUGH_REPLICAS_AFTER_APPEND
                || error == ErrorCode.NOT_LEADER_OR_FOLLOWER) {
            throw new ConsoleException(
                    503,
                    "The write was not confirmed, but the record may have been stored. Look at %s before you write it again. %s"
                            .formatted(id, requireNonNullElse(result.errorMessage(), error + ".")));
        }
        ConsoleException.check("write to " + id, error, result.errorMessage());
        return new Written(id.partition(), result.baseOffset());
    }

    private static MetadataResponse.Partition choose(
            VisitorClient client, MetadataResponse.Topic topic, int wanted, @Nullable ByteBuf key) {
        List<MetadataResponse.Partition> all = topic.partitions();
        List<MetadataResponse.Partition> led =
                all.stream().filter(partition -> partition.leaderId() >= 0).toList();
        if (wanted < 0 && key == null && !led.isEmpty()) {
            return led.get(client.context().environment().random().nextInt(led.size()));
        }
        int index = wanted >= 0 ? wanted : key == null ? 0 : KeyPartitioner.partitionOf(key, all.size());
        return all.stream()
                .filter(partition -> partition.partitionIndex() == index)
                .findFirst()
                .orElseThrow(() -> ConsoleException.invalid(
                        "There is no partition %d. Choose one from 0 to %d.".formatted(index, all.size() - 1)));
    }

    private static @Nullable ByteBuf bytesOf(String what, Field field) {
        try {
            return switch (field.format()) {
                case NONE -> null;
                case TEXT -> Unpooled.wrappedBuffer(field.data().getBytes(StandardCharsets.UTF_8));
                case HEX ->
                    Unpooled.wrappedBuffer(HexFormat.of().parseHex(field.data().replaceAll("\\s", "")));
            };
        } catch (IllegalArgumentException notHex) {
            throw ConsoleException.invalid("The " + what + " is not hexadecimal. Give two digits for each byte.");
        }
    }
}
