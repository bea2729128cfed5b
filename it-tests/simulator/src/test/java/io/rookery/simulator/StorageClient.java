package io.rookery.simulator;

import static org.assertj.core.api.Assertions.assertThat;

import io.rookery.protocol.ErrorCode;
import io.rookery.protocol.TopicPartition;
import io.rookery.protocol.message.AlterReplicaLogDirsRequest;
import io.rookery.protocol.message.DeleteRecordsRequest;
import io.rookery.protocol.message.DescribeLogDirsRequest;
import io.rookery.protocol.message.DescribeLogDirsResponse;
import io.rookery.protocol.message.IncrementalAlterConfigsRequest;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;

/** An operator's calls about what brokers store, with answers that read as one line. */
public record StorageClient(SimulatedCluster cluster, SimulatedClient client) {
    private static final byte TOPIC = 2;
    private static final byte BROKER = 4;

    public StorageClient(SimulatedCluster cluster) {
        this(cluster, cluster.newClient());
    }

    /** The outcome reads as "NONE 5", with the low watermark. */
    public CompletableFuture<String> startTrim(int broker, TopicPartition id, long offset, int timeoutMillis) {
        var asked = new DeleteRecordsRequest.Topic(
                id.topic(), List.of(new DeleteRecordsRequest.Partition(id.partition(), offset)));
        return client.send(broker, new DeleteRecordsRequest(List.of(asked), timeoutMillis), 2)
                .thenApply(response -> response.topics().get(0).partitions().get(0))
                .thenApply(answer -> answer.errorCode() + " " + answer.lowWatermark());
    }

    public String trim(int broker, TopicPartition id, long offset) {
        return cluster.simulation.resultOf(startTrim(broker, id, offset, 5000));
    }

    public ErrorCode move(int broker, TopicPartition id, String directory) {
        var topic = new AlterReplicaLogDirsRequest.Topic(id.topic(), List.of(id.partition()));
        var request = new AlterReplicaLogDirsRequest(
                List.of(new AlterReplicaLogDirsRequest.Directory(directory, List.of(topic))), List.of());
        return client.call(broker, request).results().get(0).partitions().get(0).errorCode();
    }

    /** A line for each log, as "/data orders-0 size=70 lag=0", and for each directory that has failed. */
    public List<String> describe(int broker, DescribeLogDirsRequest request) {
        List<String> lines = new ArrayList<>();
        for (var directory : client.call(broker, request).results()) {
            if (directory.errorCode() != ErrorCode.NONE) {
                lines.add(directory.logDir() + " " + directory.errorCode());
            }
            directory
                    .topics()
                    .forEach(topic -> topic.partitions()
                            .forEach(log -> lines.add("%s %s-%d size=%d lag=%d%s"
                                    .formatted(
                                            directory.logDir(),
                                            topic.name(),
                                            log.partitionIndex(),
                                            log.partitionSize(),
                                            log.offsetLag(),
                                            log.isFutureKey() ? " future" : ""))));
        }
        return lines;
    }

    public List<String> describe(int broker) {
        return describe(broker, DescribeLogDirsRequest.DEFAULT);
    }

    public long bytesOn(int broker) {
        return client.call(broker, DescribeLogDirsRequest.DEFAULT).results().stream()
                .flatMap(directory -> directory.topics().stream())
                .flatMap(topic -> topic.partitions().stream())
                .mapToLong(DescribeLogDirsResponse.Partition::partitionSize)
                .sum();
    }

    public void setOnBrokers(String key, long value) {
        set(BROKER, "", key, String.valueOf(value));
    }

    public void setOnTopic(String topic, String key, String value) {
        set(TOPIC, topic, key, value);
    }

    private void set(byte type, String name, String key, String value) {
        var resource = new IncrementalAlterConfigsRequest.Resource(
                type, name, List.of(new IncrementalAlterConfigsRequest.Config(key, (byte) 0, value)));
        var response = client.call(
                cluster.running().iterator().next(), new IncrementalAlterConfigsRequest(List.of(resource), false));
        assertThat(response.responses().get(0).errorCode()).isEqualTo(ErrorCode.NONE);
        cluster.simulation.runReady();
    }
}
