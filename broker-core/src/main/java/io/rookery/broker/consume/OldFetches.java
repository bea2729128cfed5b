package io.rookery.broker.consume;

import static java.util.Objects.requireNonNull;

import io.netty.buffer.ByteBuf;
import io.netty.buffer.Unpooled;
import io.rookery.protocol.ApiException;
import io.rookery.protocol.ErrorCode;
import io.rookery.protocol.Records;
import io.rookery.protocol.TopicPartition;
import io.rookery.protocol.message.FetchRequest;
import io.rookery.protocol.message.FetchResponse;
import io.rookery.protocol.records.DownConverter;
import io.rookery.replication.replica.Replica;
import io.rookery.replication.replica.Replicas;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletionStage;
import java.util.concurrent.Executor;

/** Converts the answers to Fetch 0 to 3, whose senders know only record formats 0 and 1, on the workers. */
public record OldFetches(Replicas replicas, Executor workers) {
    // Converted records cannot leave by sendfile, so a response is held in memory until its reader has taken it.
    private static final int MAX_RESPONSE_BYTES = 4 << 20;
    private static final int FIRST_VERSION_WITH_FORMAT_1 = 2;
    private static final int READ_ON_BYTES = 64 << 10;

    static FetchRequest capped(FetchRequest request) {
        return request.toBuilder().maxBytes(maxBytes(request)).build();
    }

    CompletionStage<FetchResponse> convert(FetchRequest request, int version, CompletionStage<FetchResponse> stored) {
        byte magic = (byte) (version < FIRST_VERSION_WITH_FORMAT_1 ? 0 : 1);
        return stored.thenApplyAsync(
                response -> {
                    try {
                        return convert(request, magic, response);
                    } finally {
                        response.release();
                    }
                },
                workers);
    }

    private FetchResponse convert(FetchRequest request, byte magic, FetchResponse stored) {
        Map<TopicPartition, FetchRequest.Partition> asked = new HashMap<>();
        for (var topic : request.topics()) {
            topic.partitions()
                    .forEach(wanted -> asked.put(new TopicPartition(topic.topic(), wanted.partition()), wanted));
        }
        int bytes = 0;
        List<FetchResponse.Topic> topics = new ArrayList<>();
        for (var topic : stored.responses()) {
            List<FetchResponse.Partition> answers = new ArrayList<>();
            for (var answer : topic.partitions()) {
                var id = new TopicPartition(topic.topic(), answer.partitionIndex());
                FetchRequest.Partition wanted = requireNonNull(asked.get(id));
                int room = Math.min(wanted.partitionMaxBytes(), maxBytes(request) - bytes);
                FetchResponse.Partition converted = bytes > 0 && room <= 0
                        ? answer.toBuilder().records(Records.EMPTY).build()
                        : convert(id, answer, new DownConverter(magic, wanted.fetchOffset(), room));
                bytes += requireNonNull(converted.records()).sizeInBytes();
                answers.add(converted);
            }
            topics.add(topic.toBuilder().partitions(answers).build());
        }
        return stored.toBuilder().responses(topics).build();
    }

    private FetchResponse.Partition convert(
            TopicPartition id, FetchResponse.Partition answer, DownConverter downgrade) {
        if (answer.errorCode() != ErrorCode.NONE) {
            return answer;
        }
        try {
            Replica replica = replicas.get(id);
            if (!replica.policy().convertsDown()) {
                throw new ApiException(
                        ErrorCode.UNSUPPORTED_VERSION, "The topic has message.downconversion.enable=false.");
            }
            boolean found = add(requireNonNull(answer.records()), downgrade);
            // Markers and emptied batches leave no trace, so the reader would ask for them again for ever.
            while (found && !downgrade.messages().isReadable()) {
                Records more = replica.log()
                        .read(downgrade.nextOffset(), answer.highWatermark(), READ_ON_BYTES, true)
                        .records();
                try {
                    found = add(more, downgrade);
                } finally {
                    more.release();
                }
            }
            return answer.toBuilder()
                    .records(new Records.InBuffer(downgrade.messages()))
                    .build();
        } catch (ApiException refusal) {
            // These versions do not know the storage errors.
            boolean tooNew = refusal.code() == ErrorCode.KAFKA_STORAGE_ERROR
                    || refusal.code() == ErrorCode.OFFSET_MOVED_TO_TIERED_STORAGE;
            return FetchResponse.Partition.builder()
                    .partitionIndex(id.partition())
                    .errorCode(tooNew ? ErrorCode.NOT_LEADER_OR_FOLLOWER : refusal.code())
                    .highWatermark(-1)
                    .build();
        }
    }

    /** Returns whether the records took the conversion any further. */
    private static boolean add(Records records, DownConverter downgrade) {
        if (records.sizeInBytes() == 0) {
            return false;
        }
        long before = downgrade.nextOffset();
        ByteBuf batches = Unpooled.buffer(records.sizeInBytes());
        records.copyTo(batches);
        downgrade.add(batches);
        return downgrade.nextOffset() > before;
    }

    private static int maxBytes(FetchRequest request) {
        return Math.max(0, Math.min(request.maxBytes(), MAX_RESPONSE_BYTES));
    }
}
