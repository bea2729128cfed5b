package io.rookery.benchmarks.cluster;

import java.io.DataInputStream;
import java.io.IOException;
import java.net.Socket;
import java.nio.ByteBuffer;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.apache.kafka.common.message.ListOffsetsRequestData;
import org.apache.kafka.common.message.ListOffsetsRequestData.ListOffsetsPartition;
import org.apache.kafka.common.message.ListOffsetsRequestData.ListOffsetsTopic;
import org.apache.kafka.common.message.ListOffsetsResponseData;
import org.apache.kafka.common.message.MetadataRequestData;
import org.apache.kafka.common.message.MetadataResponseData;
import org.apache.kafka.common.protocol.ApiKeys;
import org.apache.kafka.common.protocol.ApiMessage;
import org.apache.kafka.common.protocol.ByteBufferAccessor;
import org.apache.kafka.common.protocol.Errors;
import org.apache.kafka.common.requests.ListOffsetsRequest;
import org.apache.kafka.common.requests.RequestHeader;
import org.apache.kafka.common.requests.RequestUtils;

/**
 * Asks one broker one thing at a time. It keeps no metadata and never backs off, so with many partitions it is far
 * lighter than a stock client.
 */
public record RawClient(int port) {
    private static final short METADATA_VERSION = 4;
    private static final short LIST_OFFSETS_VERSION = 1;
    private static final int TIMEOUT_MILLIS = 10_000;

    /** None while the broker does not answer. */
    int knownBrokers() {
        return metadata(new MetadataRequestData())
                .map(answer -> answer.brokers().size())
                .orElse(0);
    }

    /** Of all topics. Empty if the broker does not answer. */
    public Optional<MetadataResponseData> metadata() {
        return metadata(new MetadataRequestData().setTopics(null));
    }

    /** Whether the broker tells the end of each of these partitions, which only a leader that serves does. */
    public boolean leads(Map<String, List<Integer>> partitionsByTopic) {
        var request = new ListOffsetsRequestData().setReplicaId(ListOffsetsRequest.CONSUMER_REPLICA_ID);
        partitionsByTopic.forEach((topic, partitions) -> request.topics()
                .add(new ListOffsetsTopic()
                        .setName(topic)
                        .setPartitions(partitions.stream().map(RawClient::end).toList())));
        return ask(request, LIST_OFFSETS_VERSION)
                .map(answer -> new ListOffsetsResponseData(answer, LIST_OFFSETS_VERSION)
                        .topics().stream()
                                .flatMap(topic -> topic.partitions().stream())
                                .allMatch(partition -> partition.errorCode() == Errors.NONE.code()))
                .orElse(false);
    }

    private static ListOffsetsPartition end(int partition) {
        return new ListOffsetsPartition()
                .setPartitionIndex(partition)
                .setTimestamp(ListOffsetsRequest.LATEST_TIMESTAMP);
    }

    private Optional<MetadataResponseData> metadata(MetadataRequestData request) {
        return ask(request, METADATA_VERSION).map(answer -> new MetadataResponseData(answer, METADATA_VERSION));
    }

    private Optional<ByteBufferAccessor> ask(ApiMessage request, short version) {
        var header = new RequestHeader(ApiKeys.forId(request.apiKey()), version, "compare", 0);
        ByteBuffer body = RequestUtils.serialize(header.data(), header.headerVersion(), request, version);
        try (var socket = new Socket()) {
            socket.connect(Loopback.socketAddress(port), TIMEOUT_MILLIS);
            socket.setSoTimeout(TIMEOUT_MILLIS);
            socket.getOutputStream()
                    .write(ByteBuffer.allocate(Integer.BYTES + body.remaining())
                            .putInt(body.remaining())
                            .put(body)
                            .array());
            var in = new DataInputStream(socket.getInputStream());
            byte[] answer = new byte[in.readInt()];
            in.readFully(answer);
            // In these versions, the header is only the correlation id.
            return Optional.of(new ByteBufferAccessor(ByteBuffer.wrap(answer).position(Integer.BYTES)));
        } catch (IOException noAnswer) {
            return Optional.empty();
        }
    }
}
