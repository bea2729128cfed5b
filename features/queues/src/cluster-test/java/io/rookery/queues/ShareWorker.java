package io.rookery.queues;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.netty.buffer.ByteBuf;
import io.netty.buffer.Unpooled;
import io.rookery.protocol.ErrorCode;
import io.rookery.protocol.Uuid;
import io.rookery.protocol.message.ShareAcknowledgeRequest;
import io.rookery.protocol.message.ShareAcknowledgeResponse;
import io.rookery.protocol.message.ShareFetchRequest;
import io.rookery.protocol.message.ShareFetchResponse;
import io.rookery.protocol.records.RecordBatch;
import io.rookery.protocol.records.RecordCursor;
import io.rookery.simulator.SimulatedClient;
import io.rookery.simulator.SimulatedCluster;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;

/** One member's share session with one broker, for partition 0 of one topic. */
final class ShareWorker {
    static final String GROUP = "workers";
    static final byte ACCEPT = 1;
    static final byte RELEASE = 2;
    static final byte REJECT = 3;
    static final byte RENEW = 4;

    /** The records read as "value#deliveries". */
    record Fetched(ShareFetchResponse response, List<String> records, int bytes) {
        ShareFetchResponse.Partition partition() {
            return response.responses().get(0).partitions().get(0);
        }
    }

    final SimulatedClient client;
    int epoch;

    private final SimulatedCluster cluster;
    private final int broker;
    private final Uuid topicId;
    private final String member;

    ShareWorker(SimulatedCluster cluster, SimulatedClient client, int broker, Uuid topicId, String member) {
        this.cluster = cluster;
        this.client = client;
        this.broker = broker;
        this.topicId = topicId;
        this.member = member;
    }

    /** It takes the session's next epoch. */
    ShareFetchRequest.Builder request(
            int records, int waitMillis, ShareFetchRequest.Acknowledgement... acknowledgements) {
        var partition = new ShareFetchRequest.Partition(0, List.of(acknowledgements));
        return ShareFetchRequest.builder()
                .groupId(GROUP)
                .memberId(member)
                .topics(
                        epoch == 0 || acknowledgements.length > 0
                                ? List.of(new ShareFetchRequest.Topic(topicId, List.of(partition)))
                                : List.of())
                .shareSessionEpoch(epoch++)
                .maxWaitMs(waitMillis)
                .maxRecords(records)
                .shareAcquireMode((byte) 1);
    }

    CompletableFuture<Fetched> start(ShareFetchRequest.Builder request) {
        return client.send(broker, request.build(), 2).thenApply(ShareWorker::read);
    }

    Fetched fetch(ShareFetchRequest.Builder request) {
        return cluster.simulation.resultOf(start(request));
    }

    List<String> take(int records) {
        Fetched fetched = fetch(request(records, 100));
        assertThat(fetched.response().errorCode()).isEqualTo(ErrorCode.NONE);
        return fetched.records();
    }

    /** Fetches until it has so many. */
    List<String> await(int records) {
        List<String> taken = new ArrayList<>();
        for (int attempt = 0; attempt < 200 && taken.size() < records; attempt++) {
            taken.addAll(fetch(request(records - taken.size(), 500)).records());
        }
        return taken;
    }

    CompletableFuture<ErrorCode> startAcknowledging(long first, long last, Byte... types) {
        var partition = new ShareAcknowledgeRequest.Partition(
                0, List.of(new ShareAcknowledgeRequest.Acknowledgement(first, last, List.of(types))));
        var request = new ShareAcknowledgeRequest(
                GROUP,
                member,
                epoch++,
                List.of(types).contains(RENEW),
                List.of(new ShareAcknowledgeRequest.Topic(topicId, List.of(partition))));
        return client.send(broker, request, 2).thenApply(ShareWorker::outcomeOf);
    }

    ErrorCode tryAcknowledging(long first, long last, Byte... types) {
        return cluster.simulation.resultOf(startAcknowledging(first, last, types));
    }

    void acknowledge(long first, long last, Byte... types) {
        assertThat(tryAcknowledging(first, last, types)).isEqualTo(ErrorCode.NONE);
    }

    private static ErrorCode outcomeOf(ShareAcknowledgeResponse response) {
        return response.errorCode() != ErrorCode.NONE
                ? response.errorCode()
                : response.responses().get(0).partitions().get(0).errorCode();
    }

    private static Fetched read(ShareFetchResponse response) {
        List<String> records = new ArrayList<>();
        int bytes = 0;
        for (var topic : response.responses()) {
            for (var partition : topic.partitions()) {
                ByteBuf copy = Unpooled.buffer();
                partition.records().copyTo(copy);
                bytes += copy.readableBytes();
                int before = records.size();
                RecordBatch.allIn(copy).forEach(batch -> read(batch, partition.acquiredRecords(), records));
                assertThat(records.size() - before)
                        .as("a record for each acquired offset")
                        .isEqualTo(partition.acquiredRecords().stream()
                                .mapToLong(range -> range.lastOffset() - range.firstOffset() + 1)
                                .sum());
            }
        }
        response.release();
        return new Fetched(response, records, bytes);
    }

    private static void read(RecordBatch batch, List<ShareFetchResponse.Acquired> acquired, List<String> records) {
        assertThat(batch.hasValidChecksum()).isTrue();
        try (var cursor = RecordCursor.open(batch)) {
            while (cursor.next()) {
                acquired.stream()
                        .filter(range ->
                                range.firstOffset() <= cursor.offset() && cursor.offset() <= range.lastOffset())
                        .forEach(range -> records.add(cursor.value().toString(UTF_8) + "#" + range.deliveryCount()));
            }
        }
    }
}
