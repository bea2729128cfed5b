package io.rookery.simulator;

import io.rookery.protocol.ErrorCode;
import io.rookery.protocol.Uuid;
import io.rookery.protocol.message.AlterPartitionReassignmentsRequest;
import io.rookery.protocol.message.AlterPartitionReassignmentsResponse;
import io.rookery.protocol.message.CreatePartitionsRequest;
import io.rookery.protocol.message.CreatePartitionsResponse;
import io.rookery.protocol.message.CreateTopicsRequest;
import io.rookery.protocol.message.CreateTopicsResponse;
import io.rookery.protocol.message.DeleteTopicsRequest;
import io.rookery.protocol.message.DeleteTopicsResponse;
import io.rookery.protocol.message.ElectLeadersRequest;
import io.rookery.protocol.message.ElectLeadersResponse;
import io.rookery.protocol.message.ListPartitionReassignmentsRequest;
import io.rookery.protocol.message.MetadataRequest;
import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Makes the calls that only the controller answers. An answer reads as its error codes, joined by blanks. */
public record ControllerClient(SimulatedClient client, int broker, int timeoutMs, boolean validateOnly) {
    public static final int PREFERRED = 0;
    public static final int UNCLEAN = 1;

    public ControllerClient(SimulatedClient client, int broker) {
        this(client, broker, 20_000, false);
    }

    public ControllerClient at(int other) {
        return new ControllerClient(client, other, timeoutMs, validateOnly);
    }

    public ControllerClient withoutWaiting() {
        return new ControllerClient(client, broker, 0, validateOnly);
    }

    public ControllerClient validating() {
        return new ControllerClient(client, broker, timeoutMs, true);
    }

    public static CreateTopicsRequest.Topic.Builder topic(String name, int partitions, int factor) {
        return CreateTopicsRequest.Topic.builder()
                .name(name)
                .numPartitions(partitions)
                .replicationFactor((short) factor);
    }

    /** Each placement reads as "0=1,2". */
    public static CreateTopicsRequest.Topic.Builder topic(String name, String... placements) {
        return topic(name, -1, -1)
                .assignments(Stream.of(placements)
                        .map(placement -> placement.split("=", -1))
                        .map(parts -> new CreateTopicsRequest.Assignment(Integer.parseInt(parts[0]), ids(parts[1])))
                        .toList());
    }

    /** Each placement reads as "1,2". Without any, the controller places the partitions. */
    public static CreatePartitionsRequest.Topic growth(String name, int count, String... placements) {
        return new CreatePartitionsRequest.Topic(
                name,
                count,
                placements.length == 0
                        ? null
                        : Stream.of(placements)
                                .map(placement -> new CreatePartitionsRequest.Assignment(ids(placement)))
                                .toList());
    }

    public List<CreateTopicsResponse.Topic> created(CreateTopicsRequest.Topic.Builder... topics) {
        var wishes =
                Stream.of(topics).map(CreateTopicsRequest.Topic.Builder::build).toList();
        return client.call(broker, new CreateTopicsRequest(wishes, timeoutMs, validateOnly))
                .topics();
    }

    public String create(CreateTopicsRequest.Topic.Builder... topics) {
        return joined(created(topics).stream().map(CreateTopicsResponse.Topic::errorCode));
    }

    public String delete(String... names) {
        return deleteTargets(Stream.of(names)
                .map(name -> new DeleteTopicsRequest.Topic(name, Uuid.ZERO))
                .toArray(DeleteTopicsRequest.Topic[]::new));
    }

    public String deleteTargets(DeleteTopicsRequest.Topic... targets) {
        return joined(
                client
                        .call(broker, new DeleteTopicsRequest(List.of(targets), List.of(), timeoutMs))
                        .responses()
                        .stream()
                        .map(DeleteTopicsResponse.Topic::errorCode));
    }

    public String grow(CreatePartitionsRequest.Topic... topics) {
        return joined(
                client
                        .call(broker, new CreatePartitionsRequest(List.of(topics), timeoutMs, validateOnly))
                        .results()
                        .stream()
                        .map(CreatePartitionsResponse.Topic::errorCode));
    }

    /** A null topic stands for all. */
    public String elect(int type, @Nullable String topic, Integer... partitions) {
        var asked = topic == null ? null : List.of(new ElectLeadersRequest.Topic(topic, List.of(partitions)));
        return joined(
                client
                        .call(broker, new ElectLeadersRequest((byte) type, asked, timeoutMs))
                        .replicaElectionResults()
                        .stream()
                        .flatMap(result -> result.partitionResult().stream())
                        .map(ElectLeadersResponse.Partition::errorCode));
    }

    /** The partition is named once for each target. */
    public String move(String topic, int partition, String... targets) {
        return alter(
                topic,
                Stream.of(targets)
                        .map(target -> new AlterPartitionReassignmentsRequest.Partition(partition, ids(target)))
                        .toList());
    }

    public String cancel(String topic) {
        return alter(topic, List.of(new AlterPartitionReassignmentsRequest.Partition(0, null)));
    }

    /** Each move reads as "orders-0 [3, 2, 1] +[3] -[1]". A null topic stands for all. */
    public String moves(@Nullable String topic, Integer... partitions) {
        var asked =
                topic == null ? null : List.of(new ListPartitionReassignmentsRequest.Topic(topic, List.of(partitions)));
        var answer = client.call(broker, new ListPartitionReassignmentsRequest(timeoutMs, asked, false));
        return answer.errorCode() != ErrorCode.NONE
                ? answer.errorCode().name()
                : joined(answer.topics().stream()
                        .flatMap(moving -> moving.partitions().stream()
                                .map(move -> "%s-%d %s +%s -%s"
                                        .formatted(
                                                moving.name(),
                                                move.partitionIndex(),
                                                move.replicas(),
                                                move.addingReplicas(),
                                                move.removingReplicas()))));
    }

    /** Each partition reads as "1 of [1, 2]": its leader and its replicas. */
    public String describe(String topic) {
        var all = client.call(broker, MetadataRequest.builder().topics(null).build());
        return joined(all.topics().stream()
                .filter(known -> topic.equals(known.name()))
                .flatMap(known -> known.partitions().stream())
                .map(partition -> partition.leaderId() + " of " + partition.replicaNodes()));
    }

    private String alter(String topic, List<AlterPartitionReassignmentsRequest.Partition> wishes) {
        var answer = client.call(
                broker,
                new AlterPartitionReassignmentsRequest(
                        timeoutMs, true, List.of(new AlterPartitionReassignmentsRequest.Topic(topic, wishes)), 0));
        return answer.errorCode() != ErrorCode.NONE
                ? answer.errorCode().name()
                : joined(answer.responses().stream()
                        .flatMap(result -> result.partitions().stream())
                        .map(AlterPartitionReassignmentsResponse.Partition::errorCode));
    }

    private static List<Integer> ids(String list) {
        return Stream.of(list.split(","))
                .filter(id -> !id.isEmpty())
                .map(Integer::valueOf)
                .toList();
    }

    private static String joined(Stream<?> parts) {
        return parts.map(String::valueOf).collect(Collectors.joining(" "));
    }
}
